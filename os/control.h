/* The control channel between `culprit ctl` and a running game: a Unix socket for each game, in a folder that only its
 * user may enter. Both ends refuse another user. */
#pragma once

#include <limits.h>

#include "base/text.h"

#define CONTROL_ARGUMENT_BYTES (PATH_MAX + 256)
#define CONTROL_REPLY_BYTES 16384
#define CONTROL_NAME_BYTES 40

/* Where the sockets are: CULPRIT_CONTROL_DIR, or else a folder of this user's in /tmp. Reads the environment. */
void control_default_folder(char folder[PATH_MAX]);

/* The game's end. */

struct control;

/* `verb` is status, mode, record, capture, segment or set. The argument is untrusted, and empty if there is none.
 * False makes the reply an error. The reply to status is one JSON object, with `pid` and `game`. */
typedef bool control_handler(void *context, const char *verb, const char *argument, struct text *reply);

/* On the thread that will serve. A NULL folder is the default one. NULL once the reason has been logged. The result
 * is from malloc, and its socket is closed with the thread's own descriptor table. */
struct control *control_create(const char *folder);
/* Waits for one request and answers it. False once the channel has failed for good, which is logged. */
bool control_serve(struct control *control, control_handler *handler, void *context);
/* Removes the socket's name. Any thread, or a signal handler; does nothing in a forked child. Accepts NULL. */
void control_unlink(const struct control *control);
/* Any thread. Makes control_serve return, with no request. Accepts NULL. */
void control_interrupt(const struct control *control);

/* The command's end. */

struct control_game {
	int32_t pid;     /* As the caller's pid namespace counts; 0 if the game is outside it. */
	int32_t own_pid; /* As the game's does. */
	char socket_name[CONTROL_NAME_BYTES];
};

/* Finds the games that listen, by rising pid, and removes the sockets of dead ones. False once the reason is logged. */
bool control_list(const char *folder, struct control_game *games, size_t capacity, size_t *count);
/* False makes the reply an error: the game's, or why it gave none. */
bool control_ask(const char *folder, const struct control_game *game, const char *verb, const char *argument,
                 struct text *reply);
