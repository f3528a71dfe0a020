/* The last few thousand calls, zones and GPU batches. Starts zeroed. */
#pragma once

#include "core/intervals.h"
#include "core/spans.h"

#define SPAN_STORE_HALF 2048

/* Two rings, so that a flood of short spans cannot push the long ones out. Unused entries have no length. */
struct span_store {
	size_t added[2];
	struct span spans[2 * SPAN_STORE_HALF];
};

/* The stretch counts from the first present. The name must be plain text. */
void span_store_add(struct span_store *store, enum span_kind kind, int32_t lane, const char *name,
                    struct interval stretch);
/* Fills the anatomy's spans. */
void span_store_pick(const struct span_store *store, struct interval stretch, struct anatomy *anatomy);
