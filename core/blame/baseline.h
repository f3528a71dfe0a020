/* Learns what each thread does in ordinary frames, and from that which threads make the frames. Starts zeroed. */
#pragma once

#include "core/blame/threads.h"
#include "core/frames/pending.h"

#define FRAME_THREADS_MAX 32

/* The frame threads: those that wake about once a frame or more, or are busy, and do not merely keep time. */
struct frame_threads {
	int32_t tids[FRAME_THREADS_MAX]; /* The busiest first. */
	size_t count;
	/* The rest are shares of ordinary time, and leave out the presenting thread. */
	struct activity_times busiest; /* The work of the busiest thread, or of the GPU if that is busier. */
	struct activity_times
		other_work; /* Summed over the other threads. The GPU counts once, however many wait for it. */
	float displaying, napping;
	float limiting;        /* The naps of a thread that is known to make frames. */
	float napping_in_step; /* The naps of a thread that takes one in each frame. */
	float driver_running;  /* Of a software driver's busiest thread. */
};

/* Once for each look, before time_accounting_add_sample. `presents` counts them all. */
void baseline_count_timeslices(struct thread_state *state, const struct thread_sample *sample, uint64_t presents);

/* Learns from the timelines up to the time, leaving out the `stalls`, and picks the crew anew. `last` is a
 * frame of that time. */
void baseline_learn(struct threads *threads, const struct intervals *stalls, int64_t until_ns, const struct frame *last,
                    struct frame_threads *frame_threads);
