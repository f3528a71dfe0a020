/* The hotkeys' X connection. The input is an authority file, and then all that the server ever sends. */
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "os/input/x11_keys.h"
#include "tests/fuzz/fuzz.h"

#define GAME_WINDOW 2

static struct sockaddr_un address = { .sun_family = AF_UNIX };
static int listener;

static void start(void)
{
	char folder[sizeof(address.sun_path) - sizeof("/x11")];
	struct text path = TEXT_ON(address.sun_path);

	CHECK(getcwd(folder, sizeof(folder)));
	text_format(&path, "%s/x11", folder);
	listener = socket(AF_UNIX, SOCK_STREAM, 0);
	CHECK(bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 && listen(listener, 1) == 0);
}

static void *serve(void *argument)
{
	const struct input *replies = argument;
	int client = accept(listener, NULL, NULL);
	char requests[256];

	send(client, replies->bytes, replies->size, MSG_NOSIGNAL);
	shutdown(client, SHUT_WR);
	while (recv(client, requests, sizeof(requests), 0) > 0) {
	}
	close(client);
	return NULL;
}

static void listen_for_keys(struct x11_keys *keys)
{
	static const struct hotkey shift_and_f6 = { { 0xFFE2, 0xFFC3 }, 2 };

	x11_keys_server_is_direct(keys);
	x11_keys_follow(keys, &(uint32_t){ GAME_WINDOW }, 1);
	for (struct x11_update update = { 0 }; !update.server_gone;) {
		x11_keys_wait(keys, 1000, &shift_and_f6, 1, &update);
		CHECK(update.focused_window == 0 || update.focused_window == GAME_WINDOW);
		CHECK(update.pressed == 0 || (update.pressed == 1 && update.focused_window));
	}
}

void fuzz_x11(struct input input)
{
	pthread_t server;

	if (!listener)
		start();
	put_file("authority", next_piece(&input));
	CHECK(pthread_create(&server, NULL, serve, &input) == 0);

	struct x11_keys *keys = x11_keys_create(&(struct x11_display){ address.sun_path, "authority", "localhost" });

	if (keys)
		listen_for_keys(keys);
	x11_keys_destroy(keys);
	pthread_join(server, NULL);
}
