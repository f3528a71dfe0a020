/* Time, or shares of time, by activity. Each `set` is made of DOING(). */
#pragma once

#include "core/look.h"

struct mix {
	float ns[ACTIVITY_COUNT];
};

float mix_total(const struct mix *mix, uint32_t set);
/* Adds that multiple of the set's activities. */
void mix_add(struct mix *sum, const struct mix *more, uint32_t set, float factor);
/* Takes up to `ns` from the set's activities, in proportion, and returns how much there was to take. */
float mix_take(struct mix *mix, uint32_t set, float ns);
/* On a crowded machine long work also waits for a processor, and is no less the cause for it. This counts such waiting
 * with the Vulkan calls in the mix, up to twice their own time. */
void mix_fold_preemption(struct mix *mix);
struct parts mix_by_cause(const struct mix *mix, uint32_t set);
/* The cause that has most of the set's time. */
enum cause mix_largest_cause(const struct mix *mix, uint32_t set);

/* Whole nanoseconds by cause that add up to `length_ns`; what the mix does not cover is unattributed. */
struct parts mix_to_parts(const struct mix *mix, int64_t length_ns);
