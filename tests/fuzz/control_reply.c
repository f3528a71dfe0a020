/* Fuzzes `culprit ctl` with a fake game that answers with any packet. */
#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "tests/fuzz/fuzz.h"

static int listener;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct input reply;

static void *serve(void *unused)
{
	for (int connection; (connection = accept(listener, NULL, NULL)) >= 0; close(connection)) {
		char request[64];

		if (recv(connection, request, sizeof(request), 0) <= 0)
			continue;
		pthread_mutex_lock(&lock);
		send(connection, reply.bytes, reply.size, MSG_NOSIGNAL);
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

static void start(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "control/1-a.sock" };
	pthread_t thread;

	setenv("CULPRIT_CONTROL_DIR", "control", 1);
	mkdir("control", S_IRWXU);
	unlink(address.sun_path);
	listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	CHECK(bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 && listen(listener, SOMAXCONN) == 0);
	CHECK(pthread_create(&thread, NULL, serve, NULL) == 0);
}

static void set_reply(struct input input)
{
	pthread_mutex_lock(&lock);
	reply = input;
	pthread_mutex_unlock(&lock);
}

void fuzz_control_reply(struct input input)
{
	if (!listener)
		start();
	set_reply(input);

	struct input printed = run_command(&command_ctl, "capture");

	CHECK(printed.size > 0 || input.bytes[0] != '+' || !isalnum((unsigned char)input.bytes[1]));
	/* A status is printed as JSON or not at all. */
	printed = run_command(&command_ctl, "status");
	CHECK(printed.size == 0 || printed.bytes[0] == '{' || printed.bytes[0] == '[');
	/* Given a pid that is no game's, `ctl` lists the games by the names in their answers. */
	run_command(&command_ctl, "--pid 2000000000 status");
	set_reply((struct input){ 0 });
}
