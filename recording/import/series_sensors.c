#include "recording/import/series_sensors.h"

#include <stdlib.h>

#include "recording/import/table.h"

#define ROWS_MAX 32768
/* No tool reads its sensors more than twice a second. */
#define INTERVAL_S 0.2
#define VALUE_MAX 1e6

/* Drops every second row and doubles the interval, so that a log of any length fits. */
static void thin(struct series_sensors *log, struct sensor_columns *columns)
{
	log->count /= 2;
	for (size_t i = 0; i < log->count; i++)
		log->rows[i] = log->rows[2 * i];
	columns->thinnings++;
}

static struct sensors read_cells(struct sensor_columns *columns, struct table *table, const struct table_row *row)
{
	struct sensors sensors = { 0 };

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		double value = table_number(table, table_cell(row, columns->at[sensor]));

		if (value > 0)
			columns->ever_nonzero |= SENSOR_BIT(sensor);
		if (value >= 0 && value < VALUE_MAX && (!columns->writes_zero || columns->ever_nonzero & SENSOR_BIT(sensor)))
			sensors_set(&sensors, sensor, value);
	}
	return sensors;
}

bool series_sensors_add(struct series_sensors *log, struct sensor_columns *columns, struct table *table,
                        const struct table_row *row, size_t index, double t_s)
{
	if (isnan(t_s) || (index > 0 && fabs(t_s - columns->kept_s) < ldexp(INTERVAL_S, (int)columns->thinnings)))
		return true;
	columns->kept_s = t_s;

	struct sensors sensors = read_cells(columns, table, row);

	if (!log->count && !sensors.present)
		return true;
	if (!log->rows)
		log->rows = malloc(ROWS_MAX * sizeof(*log->rows));
	if (!log->rows)
		return false;
	if (log->count == ROWS_MAX)
		thin(log, columns);
	log->rows[log->count++] = (struct sensor_row){ index, sensors };
	return true;
}

void series_sensors_crop(struct series_sensors *log, size_t first, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < log->count && log->rows[i].index < first + count; i++) {
		if (log->rows[i].index <= first)
			kept = 0;
		log->rows[kept] = log->rows[i];
		log->rows[kept].index -= MIN(first, log->rows[kept].index);
		kept++;
	}
	log->count = kept;
}

const struct sensors *series_sensors_at(const struct series_sensors *log, size_t index, size_t *cursor)
{
	static const struct sensors none;

	while (*cursor < log->count && log->rows[*cursor].index <= index)
		++*cursor;
	return *cursor ? &log->rows[*cursor - 1].sensors : &none;
}
