#include "os/control.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/unit/unit.h"

static char scratch[] = "/tmp/culprit-test-XXXXXX";
static struct control *control;
static struct control_game game;
static char answer[CONTROL_REPLY_BYTES];
static int handled;

static bool echo(__attribute__((unused)) void *context, const char *verb, const char *argument, struct text *reply)
{
	handled++;
	text_format(reply, "%s(%s)", verb, argument);
	return strcmp(verb, "capture") != 0;
}

static void *serve_one(void *nothing)
{
	control_serve(control, echo, NULL);
	return nothing;
}

static size_t count_games(void)
{
	size_t count;

	assert_true(control_list("run", &game, 1, &count));
	return count;
}

static void start(void)
{
	control = control_create("run");
	assert_non_null(control);
	assert_int_equal(count_games(), 1);
	/* Serves the connection that control_list made to check the socket. */
	serve_one(NULL);
	handled = 0;
}

static void stop(void)
{
	control_unlink(control);
	free(control);
	assert_int_equal(rmdir("run"), 0);
}

static bool ask(const char *verb, const char *argument)
{
	struct text reply = TEXT_ON(answer);
	pthread_t server;

	pthread_create(&server, NULL, serve_one, NULL);

	bool done = control_ask("run", &game, verb, argument, &reply);

	pthread_join(server, NULL);
	return done;
}

static int connect_bare(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int connection = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "run/%s", game.socket_name);
	assert_int_equal(connect(connection, (struct sockaddr *)&address, sizeof(address)), 0);
	return connection;
}

TEST(a_request_gets_the_handlers_reply_and_verdict)
{
	start();
	assert_int_equal(game.pid, getpid());
	assert_true(ask("segment", "the \"docks\"\nby night"));
	assert_string_equal(answer, "segment(the \"docks\"\nby night)");
	assert_false(ask("capture", ""));
	assert_string_equal(answer, "capture()");
	stop();
}

TEST(an_unknown_or_overlong_request_never_reaches_the_handler)
{
	char name[2 * CONTROL_ARGUMENT_BYTES] = "";

	start();
	assert_false(ask("dance", ""));
	assert_non_null(strstr(answer, "does not know"));
	memset(name, 'x', sizeof(name) - 1);
	assert_false(ask("segment", name));
	assert_non_null(strstr(answer, "too long"));
	assert_int_equal(handled, 0);
	stop();
}

TEST(a_caller_that_left_or_says_nothing_is_passed_over)
{
	start();

	int left = connect_bare(), silent = connect_bare();

	assert_int_equal(send(left, "capture", sizeof("capture"), 0), sizeof("capture"));
	close(left);
	assert_true(control_serve(control, echo, NULL));
	assert_true(control_serve(control, echo, NULL));
	assert_int_equal(handled, 0);
	assert_true(ask("status", ""));
	close(silent);
	stop();
}

TEST(a_dead_games_socket_is_cleared_and_other_files_are_not)
{
	if (fork() == 0)
		_exit(control_create("run") == NULL);
	wait(NULL);
	assert_int_equal(symlink("nowhere", "run/1-a.sock"), 0);
	assert_int_equal(count_games(), 0);
	assert_int_equal(unlink("run/1-a.sock"), 0);
	assert_int_equal(rmdir("run"), 0);
}

TEST(a_forked_child_leaves_the_socket_alone)
{
	start();
	if (fork() == 0) {
		control_unlink(control);
		_exit(0);
	}
	wait(NULL);
	assert_int_equal(count_games(), 1);
	stop();
}

static void expect_refusal(const char *folder, const char *reason)
{
	struct log_line line;
	size_t count;

	assert_null(control_create(folder));
	assert_false(control_list(folder, &game, 1, &count));
	for (int i = 0; i < 2; i++) {
		assert_true(log_take(&line));
		assert_non_null(strstr(line.text, reason));
	}
}

TEST(a_folder_that_is_not_private_is_refused)
{
	assert_int_equal(mkdir("run", 0700), 0);
	assert_int_equal(symlink("run", "link"), 0);
	expect_refusal("link", "is a link");
	expect_refusal("link/", "is a link");
	assert_int_equal(chmod("run", 0770), 0);
	expect_refusal("run", "open to other users");
	/* Only root can change a folder's owner. */
	if (chown("run", geteuid() + 1, -1) == 0)
		expect_refusal("run", "another user");
	assert_int_equal(unlink("link"), 0);
	assert_int_equal(rmdir("run"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_gets_the_handlers_reply_and_verdict),
		cmocka_unit_test(an_unknown_or_overlong_request_never_reaches_the_handler),
		cmocka_unit_test(a_caller_that_left_or_says_nothing_is_passed_over),
		cmocka_unit_test(a_dead_games_socket_is_cleared_and_other_files_are_not),
		cmocka_unit_test(a_forked_child_leaves_the_socket_alone),
		cmocka_unit_test(a_folder_that_is_not_private_is_refused),
	};

	if (!mkdtemp(scratch) || chdir(scratch) != 0)
		return 1;

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	rmdir(scratch);
	return failures;
}
