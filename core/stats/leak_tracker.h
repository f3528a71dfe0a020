/* Finds what has grown between counts of resources, so that a leak is reported and a steady game is not. */
#pragma once

#include "core/stats/resource_counts.h"

/* Starts zeroed. */
struct leak_tracker {
	bool has_begun, has_baseline;
	int64_t first_t_ns, baseline_t_ns, t_ns;
	size_t count;
	struct leak_track {
		struct resource_count now;
		int64_t now_t_ns, before, baseline;
		int64_t logged, logged_t_ns; /* The baseline, until it is logged. */
	} tracks[RESOURCE_COUNTS_MAX];
};

/* Takes each count in turn. Returns true, and fills `growth`, if something has grown enough to be logged. */
bool leak_tracker_take(struct leak_tracker *tracker, const struct resource_counts *counts,
                       struct resource_ranking *growth);
/* Ranks the growth since the baseline, which is taken after start-up. Returns false if there is no baseline yet. */
bool leak_tracker_rank(const struct leak_tracker *tracker, struct resource_ranking *ranking);
