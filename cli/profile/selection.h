/* A part of a run's samples, as the flags of `report` and `annotate` choose it. */
#pragma once

#include "cli/model/loaded_run.h"

/* A sample must meet every condition that is given. The strings are as typed, and NULL if not given. */
struct selection {
	bool only_slow;
	uint64_t frame; /* 0 for any. */
	const char *thread, *segment, *zone;
	struct range range;
	const char *debug_dir;
};

struct selection selection_of_all(void);
bool selection_has_range(const struct selection *selection);
/* Adds "the whole run", or words such as "the slow frames, thread render, the time from 2 s". */
void selection_describe(struct text *text, const struct selection *selection);
