/* The GPU's counters: pipeline statistics, and a driver's hardware counters. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Pipeline statistics included. A set of counters is a mask of their places. */
#define COUNTERS_MAX 32
#define COUNTER_NAME_BYTES 96

/* Pipeline statistics always have these places; hardware counters follow. */
enum statistic {
	STATISTIC_VERTICES,
	STATISTIC_PRIMITIVES,
	STATISTIC_VERTEX_INVOCATIONS,
	STATISTIC_CLIPPING_INVOCATIONS,
	STATISTIC_CLIPPED_PRIMITIVES, /* Those that came out of clipping. */
	STATISTIC_FRAGMENT_INVOCATIONS,
	STATISTIC_COMPUTE_INVOCATIONS,
	STATISTIC_COUNT,
};

/* Its strings are plain text, and live for ever. */
struct counter {
	const char *name, *category, *description;
	/* count, bytes, ns, cycles, %, bytes/s, K, W, V, A, Hz or ratio */
	const char *unit;
	bool is_level;    /* A rate or a share: it is averaged over time, where the others add up. */
	bool takes_turns; /* It is gathered only in some frames. */
};

/* There is one list for the process. An entry is filled before its first value is reported, and never changes. */
struct counter_list {
	struct counter at[COUNTERS_MAX];
};

extern const struct counter statistic_counters[STATISTIC_COUNT];

/* Over one stretch of a command buffer. */
struct counter_values {
	uint32_t measured;
	double of[COUNTERS_MAX];
};

/* Over the frames in which the counter was measured from end to end. */
struct counter_sum {
	double sum; /* For a level, of value times ns. */
	int64_t gpu_ns;
	uint64_t pixels;
	uint64_t frames;
};
