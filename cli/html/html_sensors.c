#include "cli/html/html_sensors.h"

#include "cli/html/column.h"

#define STEPS_PER_S 1000
#define STEPS_PER_UNIT 100

/* One step is added, which keeps 0 for what is absent. */
static json_t *pack_values(const struct series_sensors *log, enum sensor sensor)
{
	struct column column = { 0 };

	for (size_t i = 0; i < log->count; i++)
		column_add(&column, sensors_get(&log->rows[i].sensors, sensor) * STEPS_PER_UNIT + 1);
	return column_finish(&column);
}

json_t *sensors_pack(const struct series *series)
{
	const struct series_sensors *log = &series->sensors;
	struct column start = { 0 }, end = { 0 };
	json_t *kinds = json_array();

	for (size_t i = 0; i < log->count; i++) {
		size_t next = i + 1 < log->count ? log->rows[i + 1].index : series->count;

		column_add(&start, series_frame_start_s(&series->frames[log->rows[i].index]) * STEPS_PER_S);
		column_add(&end, series->frames[next - 1].t_s * STEPS_PER_S);
	}
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		const struct sensor_kind *kind = &sensor_kinds[sensor];

		json_array_append_new(kinds,
		                      json_pack("{ss ss ss si so}", "name", kind->name, "label", kind->label, "unit",
		                                kind->unit, "decimals", kind->decimals, "values", pack_values(log, sensor)));
	}
	return json_pack("{sI so so so}", "points", (json_int_t)log->count, "start", column_finish(&start), "end",
	                 column_finish(&end), "kinds", kinds);
}
