/* Feeds the analysis: takes the looks at the game's threads, and drains what the hooks and the GPU have left. The
 * analyzer's. */
#pragma once

#include "base/thread.h"
#include "core/observe.h"
#include "os/threads/stops.h"
#include "os/threads/watch.h"

struct gatherer {
	struct analysis *analysis;
	struct watch *watch;
	int64_t now_ns; /* When the last round began. */
	int64_t thorough_ns;
	bool is_sampling; /* For its owner to set. */
	bool has_heard;   /* Of a call of the game's, in the last round. */
	struct stop_detector stops;
	struct interval standstill; /* Which the next round will tell to have been a stop, or not. */
};

/* With `all`, every frame that has ended is judged. */
void gather_round(struct gatherer *gatherer, bool all);
/* Until the next round is due, or the bell has rung since `rings`. */
void gather_sleep(struct gatherer *gatherer, struct eventcount *wakeup, uint32_t rings);
/* Whether the game has stopped presenting, as when it is minimised. */
bool gather_is_idle(const struct gatherer *gatherer);
