/* The test plays the compositor on a socket. tests/layer/wayland.sh uses a real compositor. */
#include "os/input/wayland_seats.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "os/input/wayland_keys.h"
#include "os/input/wayland_libraries.h"
#include "tests/unit/unit.h"

/* The objects' ids, which libwayland assigns in order of creation. */
enum {
	SURFACE = 2,
	REGISTRY,
	SYNC,
	SEAT,
	KEYBOARD,
};

static struct wayland_window window;
static int compositor, child_status = -1;

static int connect_window(__attribute__((unused)) void **state)
{
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	compositor = ends[1];
	window.display = wl_display_connect_to_fd(ends[0]);
	window.surface = wl_proxy_create(window.display, &wl_surface_interface);
	wayland_seats_add_window(&window);
	return 0;
}

static int disconnect_window(__attribute__((unused)) void **state)
{
	wayland_seats_remove_window(&window);
	wl_proxy_destroy(window.surface);
	wl_display_disconnect(window.display);
	return close(compositor);
}

/* The event is sent, and the game reads it. */
static void send_event(uint32_t object, uint32_t opcode, const uint32_t *arguments, size_t count)
{
	uint32_t words[8] = { object, (uint32_t)(count + 2) * 4 << 16 | opcode };

	memcpy(words + 2, arguments, count * 4);
	assert_int_equal(write(compositor, words, (count + 2) * 4), (count + 2) * 4);
	assert_int_equal(wl_display_prepare_read(window.display), 0);
	assert_int_equal(wl_display_read_events(window.display), 0);
}

static bool present_tells_of_lost_focus(int64_t at_ms)
{
	wayland_seats_collect(window.display, at_ms * NS_PER_MS);
	return wayland_keys_take(NULL, 0).focus_lost;
}

static void enter(void)
{
	send_event(KEYBOARD, 1, (uint32_t[]){ 0, SURFACE, 0 }, 3);
}

static void leave_and_enter(void)
{
	send_event(KEYBOARD, 2, (uint32_t[]){ 0, SURFACE }, 2);
	enter();
}

TEST(a_focus_that_went_in_a_silence_is_lost_though_the_game_reads_it_a_frame_late)
{
	uint32_t global[] = { 1, sizeof("wl_seat"), 0, 0, 5 };

	memcpy(global + 2, "wl_seat", sizeof("wl_seat"));
	send_event(REGISTRY, 0, global, 5);
	assert_false(present_tells_of_lost_focus(9000));
	send_event(SYNC, 0, (uint32_t[]){ 0 }, 1);
	assert_false(present_tells_of_lost_focus(9010));
	send_event(SEAT, 0, (uint32_t[]){ WL_SEAT_CAPABILITY_KEYBOARD }, 1);
	assert_false(present_tells_of_lost_focus(9020));
	enter();
	assert_false(present_tells_of_lost_focus(9030));
	assert_ptr_equal(wayland_seats_focused_surface(), window.surface);

	assert_false(present_tells_of_lost_focus(15000));
	leave_and_enter();
	assert_true(present_tells_of_lost_focus(15010));
	/* With no gap between presents, as when a keyboard is plugged in. */
	leave_and_enter();
	assert_false(present_tells_of_lost_focus(15020));
}

static int fork_and_destroy_window(struct wl_display *display, struct wl_event_queue *queue)
{
	pid_t child = fork();

	if (child == 0) {
		alarm(10);
		wayland_seats_remove_window(&window);
		wayland_seats_add_window(&window);
		_exit(0);
	}
	waitpid(child, &child_status, 0);
	return wl_display_dispatch_queue_pending(display, queue);
}

TEST(a_child_that_was_forked_during_a_present_does_not_hang)
{
	wl.display_dispatch_queue_pending = fork_and_destroy_window;
	wayland_seats_collect(window.display, 1);
	wl.display_dispatch_queue_pending = wl_display_dispatch_queue_pending;
	assert_int_equal(child_status, 0);
}

#define WINDOW_TEST(name) cmocka_unit_test_setup_teardown(name, connect_window, disconnect_window)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WINDOW_TEST(a_focus_that_went_in_a_silence_is_lost_though_the_game_reads_it_a_frame_late),
		WINDOW_TEST(a_child_that_was_forked_during_a_present_does_not_hang),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
