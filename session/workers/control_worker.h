/* The thread culprit-control, which answers `culprit ctl`. */
#pragma once

#include "os/control.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct control_worker {
	struct session_shared *shared;
	const struct writer *writer;
	const struct config *config;
	_Atomic(struct control *) control; /* NULL until the thread listens. The session unlinks and frees it. */
	char socket_folder[PATH_MAX];
};

/* Call on the game's thread, since it reads the environment. */
void control_worker_init(struct control_worker *worker, struct session_shared *shared, const struct writer *writer);
void control_worker_start(struct control_worker *worker);
