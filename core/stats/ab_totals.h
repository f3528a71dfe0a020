/* The frames of one block, round or side of an A/B run, small enough to copy and merge. Starts zeroed. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

#define AB_TOTALS_BINS 1024

struct ab_totals {
	uint64_t frames, stutters;
	int64_t length_ns;
	/* Each is about 1% wide. */
	struct ab_bin {
		uint64_t frames;
		int64_t length_ns;
	} bins[AB_TOTALS_BINS];
};

struct ab_figures {
	uint64_t frames, stutters;
	int64_t length_ns;
	double mean_ms, p99_ms; /* NAN with no frames. */
};

void ab_totals_add(struct ab_totals *totals, int64_t length_ns, bool is_stutter);
void ab_totals_merge(struct ab_totals *into, const struct ab_totals *from);
struct ab_figures ab_totals_figures(const struct ab_totals *totals);
