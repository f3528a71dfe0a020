/* Tells what has grown from one census to the next, so that a leak is named and a steady game is not. */
#pragma once

#include "core/census.h"

/* Starts zeroed. */
struct census_tracker {
	bool has_begun, has_baseline;
	int64_t first_t_ns, baseline_t_ns, t_ns;
	size_t count;
	struct census_track {
		struct census_item now;
		int64_t now_t_ns, before, baseline;
		int64_t logged, logged_t_ns; /* The baseline, until it is logged. */
	} tracks[CENSUS_ITEMS_MAX];
};

/* Takes each census in turn. True if something has grown enough to be logged, which `growth` then holds. */
bool census_tracker_take(struct census_tracker *tracker, const struct census *census, struct census_ranking *growth);
/* What has grown since the baseline, which is where start-up left things. False if there is no baseline yet. */
bool census_tracker_rank(const struct census_tracker *tracker, struct census_ranking *ranking);
