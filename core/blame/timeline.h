/* What one thread did, and when, for as long as a frame may still ask. Starts zeroed. */
#pragma once

#include "base/intervals.h"
#include "core/blame/activity_times.h"

/* Inside a slice the order is not known, so its mix counts as spread evenly. */
struct slice {
	int64_t start_ns, end_ns;
	float running_ns; /* On a processor, in whichever activity. */
	int processor;    /* Where it ran, or waited to. */
	struct activity_times times;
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
 * as it overlaps `gpu_busy`, which may be NULL. */
void timeline_sum(const struct timeline *timeline, struct interval stretch, const struct intervals *gpu_busy,
                  struct activity_times *sum);
int64_t timeline_running_ns(const struct timeline *timeline, struct interval stretch);
/* How long `rival` ran, in the stretch, on the processor that `victim` was waiting for. */
int64_t timeline_taken_ns(const struct timeline *victim, const struct timeline *rival, struct interval stretch);
/* The spell, mostly of the set's activities and with only short breaks, that has most of its time in the stretch. It
 * may reach beyond the stretch. All zeros if there is none. */
struct interval timeline_longest_burst(const struct timeline *timeline, struct interval stretch, uint32_t set);

/* The last `ns` in which the thread seemed to be blocked, it was waiting for a processor. */
void timeline_end_preempted(struct timeline *timeline, float ns);
