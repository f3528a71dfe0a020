#include "layer/swapchain/present_chain.h"

#include "tests/unit/unit.h"

#define NEWER_TYPE ((VkStructureType)1000999000)

static struct present_chain room;

/* In the order in which vkd3d-proton chains them. */
TEST(the_mode_is_dropped_from_behind_timings_which_lose_their_targets)
{
	const struct present_timing timing = { .target_time = 16000000, .stages = 4 };
	const VkBaseInStructure newer = { .sType = NEWER_TYPE };
	const struct present_mode_list mode = { .type = STRUCTURE_TYPE_PRESENT_MODE_INFO, .next = &newer };
	const VkPresentIdKHR id = { STRUCTURE_TYPE_PRESENT_ID_2, &mode, 1, &(uint64_t){ 7 } };
	const struct present_timings timings = { STRUCTURE_TYPE_PRESENT_TIMINGS_INFO, &id, 1, &timing };
	VkPresentInfoKHR info = { .pNext = &timings };

	assert_true(
		present_chain_change(&room, &info, (struct present_changes){ .drops_mode = true, .drops_target_times = true }));

	const struct present_timings *our_timings = info.pNext;
	const VkPresentIdKHR *our_id = our_timings->next;

	assert_int_equal(our_timings->timings[0].target_time, 0);
	assert_int_equal(our_timings->timings[0].stages, 4);
	assert_int_equal(our_id->pPresentIds[0], 7);
	assert_ptr_equal(our_id->pNext, &newer);
	assert_int_equal(timing.target_time, 16000000);
	assert_ptr_equal(id.pNext, &mode);
}

TEST(a_chain_with_nothing_to_change_is_not_copied)
{
	const VkBaseInStructure newer = { .sType = NEWER_TYPE };
	VkPresentInfoKHR info = { .pNext = &newer };

	assert_true(present_chain_change(&room, &info, (struct present_changes){ true, true, true }));
	assert_ptr_equal(info.pNext, &newer);
}

TEST(regions_are_dropped_unless_they_lie_behind_an_unknown_structure)
{
	const VkPresentRegionsKHR regions = { .sType = VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR };
	const VkBaseInStructure newer = { NEWER_TYPE, (const void *)&regions };
	VkPresentInfoKHR info = { .pNext = &newer };

	assert_false(present_chain_change(&room, &info, (struct present_changes){ .drops_regions = true }));
	assert_ptr_equal(info.pNext, &newer);
	info.pNext = &regions;
	assert_true(present_chain_change(&room, &info, (struct present_changes){ .drops_regions = true }));
	assert_null(info.pNext);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_mode_is_dropped_from_behind_timings_which_lose_their_targets),
		cmocka_unit_test(a_chain_with_nothing_to_change_is_not_copied),
		cmocka_unit_test(regions_are_dropped_unless_they_lie_behind_an_unknown_structure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
