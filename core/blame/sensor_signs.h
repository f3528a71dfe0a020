/* What the sensors and the driver's budget showed of late that may bear on a stutter. Starts zeroed. */
#pragma once

#include "base/intervals.h"
#include "core/findings.h"

/* Each time is that of the last sighting, and 0 before the first. */
struct sensor_signs {
	uint64_t throttle_readings;
	struct {
		uint64_t readings;
		int64_t at_ns;
	} reasons[THROTTLE_REASONS];
	double throttled_mhz;
	bool knows_evicted;
	double evicted_gib, newly_evicted_gib;
	int64_t evicted_at_ns;
	int64_t over_budget_at_ns, used_bytes, budget_bytes;
};

/* Only those that were read at that time. */
void sensor_signs_add(struct sensor_signs *signs, int64_t at_ns, const struct sensors *fresh);
void sensor_signs_add_budget(struct sensor_signs *signs, int64_t at_ns, int64_t used_bytes, int64_t budget_bytes);
/* Adds to the detail of a frame that has its cause, and took that stretch of time. */
void sensor_signs_explain(const struct sensor_signs *signs, struct interval span, struct slow_frame *slow);
