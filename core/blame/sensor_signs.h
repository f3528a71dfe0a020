/* Tracks GPU throttling and VRAM pressure, to mention them in a stutter's detail. Starts zeroed. */
#pragma once

#include "base/intervals.h"
#include "core/findings.h"

/* Each time is when the condition was last seen, or 0 if it never was. */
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

/* `fresh` holds only the sensors that were read at `at_ns`. */
void sensor_signs_add(struct sensor_signs *signs, int64_t at_ns, const struct sensors *fresh);
void sensor_signs_add_budget(struct sensor_signs *signs, int64_t at_ns, int64_t used_bytes, int64_t budget_bytes);
/* Appends what was seen around `span` to the slow frame's detail. The frame's cause must be set. */
void sensor_signs_explain(const struct sensor_signs *signs, struct interval span, struct slow_frame *slow);
