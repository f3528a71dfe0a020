#include "recording/encode_sensors.h"

#include "base/units.h"
#include "recording/emit.h"

static void add_figures(struct text *json, const struct sensor_tally *tally)
{
	bool is_open = false;

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		if (sensor == SENSOR_GPU_THROTTLE || !tally->sums[sensor].known_ns)
			continue;
		if (!is_open)
			emit_open(json, "sensors", '{');
		is_open = true;
		emit_open(json, sensor_kinds[sensor].name, '{');
		emit_real(json, "mean", sensor_tally_mean(tally, sensor), 3);
		emit_real(json, "peak", tally->sums[sensor].peak, 3);
		emit_real(json, "seconds", ns_to_s(tally->sums[sensor].known_ns), 3);
		emit_close(json, '}');
	}
	if (is_open)
		emit_close(json, '}');
}

void encode_sensors(struct text *json, const struct sensor_tally *tally)
{
	add_figures(json, tally);
	if (!tally->sums[SENSOR_GPU_THROTTLE].known_ns)
		return;
	emit_open(json, "throttling", '{');
	emit_real(json, "watched_s", ns_to_s(tally->sums[SENSOR_GPU_THROTTLE].known_ns), 3);
	emit_real(json, "throttled_s", ns_to_s(tally->throttled_ns), 3);
	emit_open(json, "reasons", '{');
	for (unsigned i = 0; i < THROTTLE_REASONS; i++)
		if (tally->reason_ns[i])
			emit_real(json, throttle_name(1u << i), ns_to_s(tally->reason_ns[i]), 3);
	emit_close(json, '}');
	emit_close(json, '}');
}
