/* The session's interface for a front end. A process has one session at a time. The session owns Culprit's threads,
 * which start at the first present. session.c explains how a run ends.
 *
 * The other functions may be called on any thread, but only after session_create has succeeded. */
#pragma once

#include "session/frontend.h"

/* Untrusted text from the game and its driver. */
struct session_names {
	const char *app, *engine, *gpu, *driver;
};

/* Call on a game thread, after admission_grants. Reads the options and the environment, and starts no thread. The front
 * end must outlive the session. Logs a line and returns false if Culprit must stay off. */
bool session_create(const struct frontend *frontend);
/* For a front end that is unloaded before the process exits, once none of its hooks runs. Ends the run and frees
 * everything. If a thread is stuck, returns false after some seconds, and no other session can be created. */
bool session_destroy(void);
/* Returns whether the run has ended, or this process is a forked child. */
bool session_is_over(void);

/* At a present, call session_open before timing begins, and session_start after. Only the first call of each counts. */
void session_open(void);
void session_start(const struct session_names *names);

/* These wait up to a second until everything so far is in the files, since the process may end next. Call
 * session_device_destroyed for a device that has presented, while its GPU results can still be taken. */
void session_device_destroyed(void);
void session_device_lost(void);

/* Returns the painter's new picture, or NULL. The picture stays valid until session_release_hud, and no other is
 * painted before then. Neither function waits. Only one thread at a time may call them. */
const struct painted_hud *session_take_hud(void);
void session_release_hud(void);

/* Pass 1 just before a draw for which a software driver compiles the HUD's shaders, and -1 after it. Never waits. */
void session_count_compiles(int change);
