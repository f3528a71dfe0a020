#include "core/stats/sensor_totals.h"

void sensor_totals_add(struct sensor_totals *totals, const struct sensors *sensors, int64_t length_ns)
{
	unsigned reasons = sensors_throttle(sensors);

	for (uint32_t left = sensors->present; left; left &= left - 1) {
		struct sensor_sum *sum = &totals->sums[__builtin_ctz(left)];
		double value = sensors->values[__builtin_ctz(left)];

		if (!sum->known_ns || value > sum->peak)
			sum->peak = value;
		sum->known_ns += length_ns;
		sum->value_ns += value * (double)length_ns;
	}
	if (!reasons)
		return;
	totals->throttled_ns += length_ns;
	for (unsigned i = 0; i < THROTTLE_REASONS; i++)
		totals->reason_ns[i] += reasons >> i & 1 ? length_ns : 0;
}
