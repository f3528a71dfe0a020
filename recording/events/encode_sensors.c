#include "recording/events/encode_sensors.h"

#include "base/units.h"
#include "recording/events/emit.h"

static void add_figures(struct text *json, const struct sensor_totals *totals)
{
	bool is_open = false;

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		if (sensor == SENSOR_GPU_THROTTLE || !totals->sums[sensor].known_ns)
			continue;
		if (!is_open)
			emit_open(json, "sensors", '{');
		is_open = true;
		emit_open(json, sensor_kinds[sensor].name, '{');
		emit_real(json, "mean", sensor_totals_mean(totals, sensor), 3);
		emit_real(json, "peak", totals->sums[sensor].peak, 3);
		emit_real(json, "seconds", ns_to_s(totals->sums[sensor].known_ns), 3);
		emit_close(json, '}');
	}
	if (is_open)
		emit_close(json, '}');
}

void encode_sensors(struct text *json, const struct sensor_totals *totals)
{
	add_figures(json, totals);
	if (!totals->sums[SENSOR_GPU_THROTTLE].known_ns)
		return;
	emit_open(json, "throttling", '{');
	emit_real(json, "watched_s", ns_to_s(totals->sums[SENSOR_GPU_THROTTLE].known_ns), 3);
	emit_real(json, "throttled_s", ns_to_s(totals->throttled_ns), 3);
	emit_open(json, "reasons", '{');
	for (unsigned i = 0; i < THROTTLE_REASONS; i++)
		if (totals->reason_ns[i])
			emit_real(json, throttle_name(1u << i), ns_to_s(totals->reason_ns[i]), 3);
	emit_close(json, '}');
	emit_close(json, '}');
}
