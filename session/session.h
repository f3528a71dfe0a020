/* The run as a whole, as a front end sees it. A process has one session at a time. It owns Culprit's threads, which
 * start at the first present. session.c tells how a run ends.
 *
 * The functions after session_create may be called on any thread, and only if that has succeeded. */
#pragma once

#include "session/frontend.h"

/* As the game and its driver give them; untrusted. */
struct session_names {
	const char *app, *engine, *gpu, *driver;
};

/* On one of the game's threads, once admission.h has granted the program. Reads the options and the environment, and
 * starts nothing. The front end must outlive the session. False, after a line, if Culprit is to do nothing. */
bool session_create(const struct frontend *frontend);
/* For a front end that leaves before the process does, once none of its hooks runs. Ends the run and the threads, and
 * frees all. If a thread is stuck, returns false after some seconds, and no other session can be created. */
bool session_destroy(void);
/* Whether the run has ended, or this is a forked child of its process. */
bool session_is_over(void);

/* At a present: the first before it is timed, the second after. Only the first call of each counts. */
void session_open(void);
void session_start(const struct session_names *names);

/* These wait, a second at most, until all so far is in the files, since the process may end next. The first is for a
 * device that has presented, while its results can still be taken. */
void session_device_destroyed(void);
void session_device_lost(void);

/* One thread at a time; these never wait. The painter's new picture, or NULL if there is none since the last. It stays
 * valid until it is released, and no other is painted before then. */
const struct painted_hud *session_take_hud(void);
void session_release_hud(void);

/* Never waits. With 1 just before a software driver is given a draw for which it must compile our shaders, and with -1
 * once that is over. */
void session_count_compiles(int change);
