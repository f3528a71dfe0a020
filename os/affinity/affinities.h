/* Narrows the CPU affinity of this process's threads, and remembers the mask that each thread had chosen. For one
 * thread only. Starts zeroed. Each pass calls affinities_survey and then affinities_narrow. If a thread's mask has
 * changed, the game has chosen it. A new thread with a narrowed mask is taken to have inherited it, along with the
 * original. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct affinity {
	int32_t tid;
	bool is_alive;
	cpu_set_t chosen, in_force;
};

struct affinity_list {
	struct affinity *at;
	size_t count, capacity;
};

struct affinities {
	struct affinity_list threads;
	/* The distinct pairs of chosen and narrowed masks. A pair is alive if some thread had it lately. */
	struct affinity_list inheritable;
	bool has_disjoint_mask; /* At the last narrowing, some thread's chosen mask had none of the processors to keep. */
	int error;              /* The last errno that kept a thread's mask from being read or set. */
};

/* Reads each thread's mask. Returns the union of the masks that the threads have chosen. */
cpu_set_t affinities_survey(struct affinities *affinities);
/* Limits each surveyed thread to its chosen processors that are in `kept`, or to all that it chose if none is. Returns
 * whether any mask changed. If so, a thread that was just being started may have been missed. */
bool affinities_narrow(struct affinities *affinities, const cpu_set_t *kept);
/* Call this between passes, some time apart. Forgets the narrowed masks that no thread has had since the last call. If
 * none is left, frees everything and returns false. */
bool affinities_age(struct affinities *affinities);
