/* On a connection that nobody answers. tests/layer/wayland.sh has a compositor. */
#include "os/wayland_seats.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/wayland_libraries.h"
#include "tests/unit/unit.h"

static struct wayland_window window;
static int child_status = -1;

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
	int ends[2], surface = 0;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);

	struct wl_display *display = wl_display_connect_to_fd(ends[0]);

	window = (struct wayland_window){ display, &surface };
	wayland_seats_add_window(&window);
	wl.display_dispatch_queue_pending = fork_and_destroy_window;
	wayland_seats_collect(display, 1);
	wayland_seats_remove_window(&window);
	window = (struct wayland_window){ 0 };
	wl_display_disconnect(display);
	close(ends[1]);
	assert_int_equal(child_status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_child_that_was_forked_during_a_present_does_not_hang) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
