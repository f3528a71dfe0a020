/* Time, or shares of time, by activity. Each `set` is made of DOING(). */
#pragma once

#include "core/input/thread_sample.h"

struct activity_times {
	float ns[ACTIVITY_COUNT];
};

float activity_times_total(const struct activity_times *times, uint32_t set);
/* Adds that multiple of the set's activities. */
void activity_times_add(struct activity_times *sum, const struct activity_times *more, uint32_t set, float factor);
/* Takes up to `ns` from the set's activities, in proportion, and returns how much there was to take. */
float activity_times_take(struct activity_times *times, uint32_t set, float ns);
/* On a crowded machine long work also waits for a processor, and is no less the cause for it. This counts such waiting
 * with the Vulkan calls in the mix, up to twice their own time. */
void activity_times_fold_preemption(struct activity_times *times);
struct parts activity_times_by_cause(const struct activity_times *times, uint32_t set);
/* The cause that has most of the set's time. */
enum cause activity_times_largest_cause(const struct activity_times *times, uint32_t set);

/* Whole nanoseconds by cause that add up to `length_ns`; what the mix does not cover is unattributed. */
struct parts activity_times_to_parts(const struct activity_times *times, int64_t length_ns);
