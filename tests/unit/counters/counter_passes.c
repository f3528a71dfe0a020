#include "counters/counter_passes.h"

#include "tests/unit/unit.h"

/* A counter's index is ten times its block of the GPU, plus the registers that it needs. A block has three. */
static bool fits_blocks(const void *context, const uint32_t *indices, uint32_t count)
{
	uint32_t used[10] = { 0 };

	(void)context;
	for (uint32_t i = 0; i < count; i++)
		if ((used[indices[i] / 10] += indices[i] % 10) > 3)
			return false;
	return true;
}

TEST(counters_that_fit_together_have_one_turn)
{
	uint32_t turns[3];

	assert_int_equal(counter_passes_split((uint32_t[]){ 1, 2, 13 }, 3, fits_blocks, NULL, turns), 1);
	assert_memory_equal(turns, ((uint32_t[]){ 0, 0, 0 }), sizeof(turns));
}

TEST(a_later_counter_fills_room_in_an_earlier_turn)
{
	uint32_t turns[5];

	assert_int_equal(counter_passes_split((uint32_t[]){ 2, 3, 1, 12, 13 }, 5, fits_blocks, NULL, turns), 2);
	assert_memory_equal(turns, ((uint32_t[]){ 0, 1, 0, 0, 1 }), sizeof(turns));
}

TEST(a_counter_that_needs_two_passes_alone_has_no_turn)
{
	uint32_t turns[3];

	assert_int_equal(counter_passes_split((uint32_t[]){ 4, 3, 14 }, 3, fits_blocks, NULL, turns), 1);
	assert_memory_equal(turns, ((uint32_t[]){ TURN_NEVER, 0, TURN_NEVER }), sizeof(turns));
	assert_int_equal(counter_passes_split((uint32_t[]){ 4 }, 1, fits_blocks, NULL, turns), 0);
}

TEST(the_most_counters_may_each_have_a_turn)
{
	uint32_t indices[HARDWARE_COUNTERS_MAX], turns[HARDWARE_COUNTERS_MAX];

	for (uint32_t i = 0; i < HARDWARE_COUNTERS_MAX; i++)
		indices[i] = 2;
	assert_int_equal(counter_passes_split(indices, HARDWARE_COUNTERS_MAX, fits_blocks, NULL, turns),
	                 HARDWARE_COUNTERS_MAX);
	for (uint32_t i = 0; i < HARDWARE_COUNTERS_MAX; i++)
		assert_int_equal(turns[i], i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counters_that_fit_together_have_one_turn),
		cmocka_unit_test(a_later_counter_fills_room_in_an_earlier_turn),
		cmocka_unit_test(a_counter_that_needs_two_passes_alone_has_no_turn),
		cmocka_unit_test(the_most_counters_may_each_have_a_turn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
