/* The selected running time, by stack and by function. */
#pragma once

#include "cli/profile/profile.h"

enum times_part {
	TIMES_SELECTED,
	TIMES_SLOW,  /* What of it fell in slow frames. */
	TIMES_USUAL, /* The ordinary frames of the selected threads, zones and times, even if only slow ones are selected.
	              */
	TIMES_PART_COUNT,
};

struct weight {
	int64_t ns[TIMES_PART_COUNT];
	uint64_t events[CPU_EVENT_COUNT]; /* Of what is selected. */
};

struct function_cost {
	uint32_t function;
	struct weight self, total; /* A stack counts once in the total, however often the function is on it. */
	bool is_ever_real;         /* Not inlined. */
	bool is_library;           /* As sites_is_library has it. */
	/* The line with most of its own samples, which may be that of a function inlined in it. It may have no file. */
	struct code_frame hottest;
};

struct function_times {
	struct weight all;
	double usual_frames;
	struct weight *nodes;            /* Of the samples whose stack is that node. */
	struct function_cost *functions; /* By number. All on any stack of the run are there. */
	uint32_t last_function;
};

void function_times_init(struct function_times *times, const struct profile *profile);
void function_times_finish(struct function_times *times);

/* The function whose own samples those at a node are. */
uint32_t function_times_owner(const struct profile *profile, uint32_t node);
