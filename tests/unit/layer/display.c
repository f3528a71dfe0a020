/* Tests which presents are timed, and whether by the display thread's waits or the game's. */
#include "layer/swapchain/display.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "session/intake/intake.h"
#include "tests/unit/unit.h"

#define UNUSED __attribute__((unused))
#define HANDLE ((VkSwapchainKHR)1)
#define HOLD_ROUNDS 200000

static const struct native_window x11 = { .x11 = 7 }, wayland = { .wayland.surface = (void *)&x11 };
static struct device device;
static struct swapchain swapchain;

static void create(struct native_window native, VkPresentModeKHR mode)
{
	device.caps = (struct device_caps){ .waits_for_presents = true, .gives_present_ids = true };
	swapchain = (struct swapchain){ .device = &device, .serial = 1, .native = native, .present_mode = mode };
}

/* Returns the id that the display thread would wait for, or 0. */
static uint64_t present(const void *chain)
{
	VkSwapchainKHR handle = HANDLE;
	VkPresentInfoKHR info = { .pNext = chain, .swapchainCount = 1, .pSwapchains = &handle };
	struct display_tag tag;

	display_tag_present(&device, &info, &tag);
	assert_int_equal(info.pNext != chain, tag.swapchain && !chain);
	return tag.swapchain ? tag.id : 0;
}

static uint64_t present_with_id(VkStructureType type, uint64_t id)
{
	return present(&(VkPresentIdKHR){ type, NULL, 1, &id });
}

/* Returns what is counted if the game's wait for the present ends now, after the given time. */
static struct display_totals end_games_wait(uint64_t id, int64_t waited_ns, VkResult result)
{
	struct display_totals event = { 0 };

	display_game_waited(&device, HANDLE, id, clock_now_ns() - waited_ns, result);
	ring_pop(&intake.display.ring, &event);
	return event;
}

TEST(the_games_present_ids_are_used_and_never_mixed_with_ours)
{
	create(x11, VK_PRESENT_MODE_FIFO_KHR);
	assert_int_equal(present(NULL), 1);
	assert_int_equal(present(NULL), 2);
	device.caps.gives_present_ids = false;
	assert_int_equal(present(NULL), 0);
	assert_int_equal(present_with_id(VK_STRUCTURE_TYPE_PRESENT_ID_KHR, 700), 700);
	swapchain.retired = true;
	assert_int_equal(present_with_id(VK_STRUCTURE_TYPE_PRESENT_ID_KHR, 701), 0);
}

TEST(our_thread_never_waits_on_a_wayland_connection)
{
	create(wayland, VK_PRESENT_MODE_FIFO_KHR);
	assert_int_equal(present(NULL), 0);
	device.caps.gives_present_ids = false;
	assert_int_equal(present_with_id(VK_STRUCTURE_TYPE_PRESENT_ID_KHR, 5), 0);
	assert_int_equal(end_games_wait(5, NS_PER_MS, VK_SUCCESS).shown, 1);
}

TEST(xwayland_is_followed_only_in_fifo_mode)
{
	static const VkPresentModeKHR modes[] = { VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
		                                      VK_PRESENT_MODE_FIFO_RELAXED_KHR };

	for (size_t i = 0; i < COUNT_OF(modes); i++) {
		create(x11, modes[i]);
		intake.display.x_server_is_direct = true;
		assert_int_equal(present(NULL), 1);
		intake.display.x_server_is_direct = false;
		assert_int_equal(present(NULL), 0);
	}
}

TEST(a_games_wait_for_a_second_kind_of_id_is_counted_once)
{
	create(x11, VK_PRESENT_MODE_FIFO_KHR);
	device.caps.gives_present_ids = false;

	int64_t before_ns = clock_now_ns();

	assert_int_equal(present_with_id(STRUCTURE_TYPE_PRESENT_ID_2, 40), 0);
	usleep(5000);
	assert_int_equal(end_games_wait(40, NS_PER_MS, VK_TIMEOUT).shown, 0);

	struct display_totals event = end_games_wait(40, NS_PER_MS, VK_SUCCESS);

	assert_int_equal(event.shown, 1);
	assert_in_range(event.sum_ns, 5 * NS_PER_MS, clock_now_ns() - before_ns);
	assert_int_equal(end_games_wait(40, NS_PER_MS, VK_SUCCESS).shown, 0);
}

TEST(a_late_wait_that_did_not_block_tells_nothing)
{
	create(wayland, VK_PRESENT_MODE_FIFO_KHR);
	present_with_id(VK_STRUCTURE_TYPE_PRESENT_ID_KHR, 9);
	usleep(5000);
	/* A start in the future keeps the wait short, even if this thread loses the processor. */
	assert_int_equal(end_games_wait(9, -NS_PER_S, VK_SUCCESS).shown, 0);
}

static _Atomic bool is_freed, was_used_after_free, is_over;

static void *use_again_and_again(UNUSED void *argument)
{
	while (!is_over) {
		struct swapchain *found = swapchain_hold(&device, HANDLE);

		if (found && is_freed)
			was_used_after_free = true;
		if (found)
			swapchain_release(found);
	}
	return NULL;
}

TEST(a_swapchain_is_not_freed_between_being_found_and_being_held)
{
	pthread_t user;

	create(x11, VK_PRESENT_MODE_FIFO_KHR);
	assert_int_equal(pthread_create(&user, NULL, use_again_and_again, NULL), 0);
	for (int64_t round = 0, until_ns = clock_now_ns() + NS_PER_S; round < HOLD_ROUNDS && clock_now_ns() < until_ns;
	     round++) {
		handle_map_remove(&device.swapchains, HANDLE_BITS(HANDLE));
		while (swapchain_may_be_held(&swapchain))
			continue;
		is_freed = true;
		for (int64_t start_ns = clock_now_ns(); clock_now_ns() - start_ns < NS_PER_US;)
			continue;
		is_freed = false;
		handle_map_add(&device.swapchains, HANDLE_BITS(HANDLE), &swapchain);
	}
	is_over = true;
	pthread_join(user, NULL);
	assert_false(was_used_after_free);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_games_present_ids_are_used_and_never_mixed_with_ours),
		cmocka_unit_test(our_thread_never_waits_on_a_wayland_connection),
		cmocka_unit_test(xwayland_is_followed_only_in_fifo_mode),
		cmocka_unit_test(a_games_wait_for_a_second_kind_of_id_is_counted_once),
		cmocka_unit_test(a_late_wait_that_did_not_block_tells_nothing),
		cmocka_unit_test(a_swapchain_is_not_freed_between_being_found_and_being_held),
	};

	handle_map_add(&device.swapchains, HANDLE_BITS(HANDLE), &swapchain);
	display_start();
	intake_init();
	intake.display.swapchain = 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
