/* The last few thousand calls, zones and GPU batches. Starts zeroed. */
#pragma once

#include "base/intervals.h"
#include "core/frames/spans.h"

#define SPAN_RINGS 4
#define SPAN_RING_MAX 2048
#define SPAN_STORE_MAX (SPAN_RINGS * SPAN_RING_MAX)

/* Short spans, long spans and GPU zones have separate rings, so that a flood of one kind does not evict the others. */
struct span_store {
	size_t added[SPAN_RINGS];
	struct span rings[SPAN_RINGS][SPAN_RING_MAX];
};

/* The stretch counts from the first present. The name must be plain text. */
void span_store_add(struct span_store *store, enum span_kind kind, int32_t lane, const char *name,
                    struct interval stretch);
/* Returns the number of spans copied. */
size_t span_store_copy(const struct span_store *store, struct span spans[SPAN_STORE_MAX]);
/* Fills the breakdown's spans. */
void span_store_pick(const struct span_store *store, struct interval stretch, struct frame_breakdown *breakdown);
