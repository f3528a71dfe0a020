/* Finds order in a run's stutters, cause by cause: a fixed period, or fading as a cache warms. Pure. */
#pragma once

#include <stddef.h>

#include "core/cause.h"

struct stutter {
	int64_t t_ns; /* The frame's end. */
	int64_t length_ns;
	int64_t usual_ns;
	enum cause cause;
};

enum pattern_kind {
	PATTERN_PERIODIC,
	PATTERN_FADING,
};

struct pattern {
	enum pattern_kind kind;
	enum cause cause;
	union {
		/* The longest stretch that keeps the beat. */
		struct {
			int64_t period_ns;
			size_t count;
			int64_t first_ns, last_ns;
		} periodic;
		/* The time lost in the first and in the last third of the run. */
		struct {
			int64_t early_lost_ns, late_lost_ns;
		} fading;
	};
};

struct patterns {
	struct pattern found[2 * CAUSE_COUNT];
	size_t count;
};

/* The stutters are in order of time, and the run ended at `end_ns`. False if out of memory. */
bool patterns_find(const struct stutter *stutters, size_t count, int64_t end_ns, struct patterns *patterns);
