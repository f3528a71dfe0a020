/* Narrows the affinities of this process's threads, and remembers what each had chosen. One thread; starts zeroed.
 *
 * Each pass is a survey and then a narrowing. A thread that is not as we left it has chosen anew. One that is new, and
 * has a set that we gave to another, has inherited it, and gets back what that one had. */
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
	/* Each different narrowing that a new thread may have inherited. Alive if some thread had it lately. */
	struct affinity_list inheritable;
	bool has_outsider; /* At the last narrowing, some thread had chosen none of the processors to keep. */
	int error;         /* The last errno that kept a thread from being placed. */
};

/* Returns all the processors that some thread has chosen. */
cpu_set_t affinities_survey(struct affinities *affinities);
/* Gives each surveyed thread the part of its choice that is in `kept`, or all of it if no part is. Returns whether any
 * thread changed, in which case one that it was just starting may have been missed. */
bool affinities_narrow(struct affinities *affinities, const cpu_set_t *kept);
/* Between passes, some time apart: forgets the narrowings that no thread has had since the call before. With none left,
 * frees all and returns false. */
bool affinities_age(struct affinities *affinities);
