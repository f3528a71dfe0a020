/* Learns what each thread does in ordinary frames, and from that which threads make the frames. Starts zeroed. */
#pragma once

#include "core/pending.h"
#include "core/threads.h"

#define CREW_MAX 32

/* The frame threads: those that wake about once a frame or more, or are busy, and do not merely keep time. */
struct crew {
	int32_t tids[CREW_MAX]; /* The busiest first. */
	size_t count;
	/* As shares of ordinary time, summed over the crew without the presenting thread. The work also takes in what the
	 * game's other threads ran. */
	struct mix work;
	float displaying, napping;
	float driver_running; /* Of the driver's busiest thread. */
};

/* Once for each look, before history_advance. `presents` counts them all. */
void habits_count_turns(struct history *history, const struct look *look, uint64_t presents);

/* Learns from the timelines up to the time, leaving out the `stalls`, and picks the crew anew. `last` is a
 * frame of that time. */
void habits_learn(struct threads *threads, const struct intervals *stalls, int64_t until_ns, const struct frame *last,
                  struct crew *crew);
