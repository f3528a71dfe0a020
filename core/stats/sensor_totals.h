/* The sensors over some frames, each reading weighted by the time that it stood for. Starts zeroed. */
#pragma once

#include "core/input/sensors.h"

#define THROTTLE_REASONS 4

struct sensor_totals {
	struct sensor_sum {
		int64_t known_ns; /* 0 if it was always absent. */
		double value_ns;
		double peak;
	} sums[SENSOR_COUNT];
	int64_t throttled_ns;
	int64_t reason_ns[THROTTLE_REASONS]; /* By the number of the reason's bit. They may overlap. */
};

void sensor_totals_add(struct sensor_totals *totals, const struct sensors *sensors, int64_t length_ns);

static inline double sensor_totals_mean(const struct sensor_totals *totals, enum sensor sensor)
{
	return totals->sums[sensor].known_ns ? totals->sums[sensor].value_ns / (double)totals->sums[sensor].known_ns : NAN;
}
