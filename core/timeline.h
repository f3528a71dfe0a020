/* What one thread did, and when, for as long as a frame may still ask. Starts zeroed. */
#pragma once

#include "core/intervals.h"
#include "core/look.h"

/* Time by activity. */
struct mix {
	float ns[ACTIVITY_COUNT];
};

/* Inside a slice the order is not known, so its mix counts as spread evenly. */
struct slice {
	int64_t start_ns, end_ns;
	struct mix mix;
};

struct timeline {
	struct slice *slices; /* In order. */
	size_t count, capacity;
};

void timeline_finish(struct timeline *timeline);

/* The slice starts at or after the last one's end. Unless it `begins_frame`, it may be merged into that one. A timeline
 * that is full loses order in its older half, and never time. */
void timeline_add(struct timeline *timeline, const struct slice *slice, bool begins_frame);
void timeline_forget_before(struct timeline *timeline, int64_t at_ns);

/* Adds to `sum` what falls in the stretch. Time in the display's calls, or blocked in a submit, counts as `gpu` as far
 * as it overlaps `gpu_busy`. */
void timeline_sum(const struct timeline *timeline, struct interval stretch, const struct intervals *gpu_busy,
                  struct mix *sum);

/* Whole nanoseconds by cause that add up to `length_ns`; what the mix does not cover is unattributed. */
struct parts mix_to_parts(const struct mix *mix, int64_t length_ns);
