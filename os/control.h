/* The control channel between `culprit ctl` and a running game: a Unix socket for each game, in a folder that only its
 * user may enter. Both ends refuse another user. */
#pragma once

#include <limits.h>

#include "base/text.h"

#define CONTROL_ARGUMENT_BYTES (PATH_MAX + 256)
#define CONTROL_REPLY_BYTES 16384
#define CONTROL_NAME_BYTES 40

/* Writes the sockets' folder: CULPRIT_CONTROL_DIR, or else this user's folder in /tmp. Reads the environment. */
void control_default_folder(char folder[PATH_MAX]);

/* The game's end. */

struct control;

/* `verb` is status, mode, record, capture, segment or set. The argument is untrusted, and empty if there is none.
 * Returning false makes the reply an error. The reply to status is one JSON object, with `pid` and `game`. */
typedef bool control_handler(void *context, const char *verb, const char *argument, struct text *reply);

/* Call this on the thread that will serve. Logs and returns NULL on failure. The caller frees the result with free().
 * The socket is closed with the thread's private descriptor table. */
struct control *control_create(const char *folder);
/* Waits for one request and answers it. Logs and returns false once the channel has failed for good. */
bool control_serve(struct control *control, control_handler *handler, void *context);
/* Unlinks the socket. Safe on any thread and in a signal handler. Does nothing in a forked child. Accepts NULL. */
void control_unlink(const struct control *control);
/* Any thread. Makes control_serve return, with no request. Accepts NULL. */
void control_interrupt(const struct control *control);

/* The command's end. */

struct control_game {
	int32_t pid;     /* In the caller's pid namespace; 0 if the game is outside that namespace. */
	int32_t own_pid; /* In the game's own pid namespace. */
	char socket_name[CONTROL_NAME_BYTES];
};

/* Lists the listening games by rising pid, and removes dead games' sockets. Logs and returns false on failure. */
bool control_list(const char *folder, struct control_game *games, size_t capacity, size_t *count);
/* Sends one request. On failure, returns false, and `reply` holds the game's error or why the game gave no answer. */
bool control_ask(const char *folder, const struct control_game *game, const char *verb, const char *argument,
                 struct text *reply);
