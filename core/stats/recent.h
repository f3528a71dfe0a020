/* Keeps the last few seconds of judged frames for the HUD. Starts zeroed. */
#pragma once

#include "core/live.h"
#include "core/stats/totals.h"

#define RECENT_BUCKETS 8

struct recent {
	struct totals buckets[RECENT_BUCKETS]; /* A ring of quarter seconds. */
	size_t bucket;
	struct live_column columns[LIVE_COLUMNS]; /* A ring, indexed by columns_begun. */
	uint64_t columns_begun;
	int64_t column_ns;
	struct live_slow slow[LIVE_SLOW_MAX];
	int64_t slow_t_ns[LIVE_SLOW_MAX];
	size_t slow_count;
};

/* A slow frame is listed only if it is `in_play`. */
void recent_add(struct recent *recent, const struct judged_frame *frame, bool in_play);
/* Removes a slow frame from the list, when it has turned out not to be play. */
void recent_forget_slow(struct recent *recent, int64_t t_ns);
/* Fills the view's recent figures, its graph and its slow frames. `t_ns` counts from the first present. */
void recent_view(const struct recent *recent, int64_t t_ns, struct live_view *view);
