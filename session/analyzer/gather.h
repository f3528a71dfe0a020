/* Feeds the analysis: samples the game's threads, and drains the intake and the front end. The analyzer's. */
#pragma once

#include "core/observe.h"
#include "os/threads/stops.h"
#include "os/threads/watch.h"
#include "session/workers/keys.h"
#include "session/writer/writer.h"

struct gatherer {
	struct session_shared *shared;
	struct writer *writer;
	const struct keys *keys;
	struct analysis *analysis;
	struct watch *watch;
	int64_t now_ns; /* When the last round began. */
	int64_t thorough_ns;
	bool is_sampling; /* For its owner to set. */
	bool saw_calls;   /* Of a call of the game's, in the last round. */
	struct stop_detector stops;
	struct interval suspected_stop; /* Which the next round will tell to have been a stop, or not. */
};

/* With `all`, every frame that has ended is judged. */
void gather_round(struct gatherer *gatherer, bool all);
/* Until the next round is due, or the request queue has notified since `sequence` was read. */
void gather_sleep(struct gatherer *gatherer, uint32_t sequence);
/* Whether the game has stopped presenting, as when it is minimised. */
bool gather_is_idle(const struct gatherer *gatherer);
