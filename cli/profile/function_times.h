/* The selected running time, by stack and by function. */
#pragma once

#include "cli/profile/profile.h"

enum times_part {
	TIMES_SELECTED,
	TIMES_SLOW,  /* The part of the selected time that fell in slow frames. */
	TIMES_USUAL, /* Ordinary frames in the selection's context, even if only slow frames are selected. */
	TIMES_PART_COUNT,
};

struct weight {
	int64_t ns[TIMES_PART_COUNT];
	uint64_t events[CPU_EVENT_COUNT]; /* Counted over the selected samples. */
};

struct function_cost {
	uint32_t function;
	struct weight self, total; /* A stack counts once in the total, however often the function is on it. */
	bool is_ever_real;         /* At least one sampled copy is not inlined. */
	bool is_library;           /* See call_sites_is_library. */
	/* The line with the most self time, which may be in an inlined function. Its `file` may be NULL. */
	struct code_frame hottest;
};

struct function_times {
	struct weight all;
	double usual_frames;
	struct weight *nodes;            /* By node: the samples whose stack ends there. */
	struct function_cost *functions; /* By function number, for every function on any stack of the run. */
	uint32_t last_function;
};

void function_times_init(struct function_times *times, const struct profile *profile);
void function_times_finish(struct function_times *times);

/* Returns the function whose self time includes the samples at a node. */
uint32_t function_times_owner(const struct profile *profile, uint32_t node);
