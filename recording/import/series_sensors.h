/* The sensor readings of a frame log. They change slowly, so only some rows are kept. Starts zeroed. */
#pragma once

#include <stddef.h>

#include "core/input/sensors.h"

struct table;
struct table_row;

struct series_sensors {
	/* A row applies from the frame at `index` until the next row. */
	struct sensor_row {
		size_t index;
		struct sensors sensors;
	} * rows;
	size_t count;
};

/* State that is needed only while a log is read. */
struct sensor_columns {
	size_t at[SENSOR_COUNT]; /* The sensor's column, or SIZE_MAX if the log has none. */
	bool writes_zero;        /* The tool writes 0 for a missing sensor, as MangoHud does. */
	uint32_t ever_nonzero;   /* A SENSOR_BIT for each sensor that has read above 0. */
	double kept_s;           /* When the last row that was kept ended. */
	size_t thinnings;
};

/* Keeps the row's readings if they are due. The row's frame has that index and ends at `t_s`, which is NAN if unknown.
 * Returns false if out of memory. */
bool series_sensors_add(struct series_sensors *log, struct sensor_columns *columns, struct table *table,
                        const struct table_row *row, size_t index, double t_s);
/* Follows a crop of the series to `count` frames from index `first`. */
void series_sensors_crop(struct series_sensors *log, size_t first, size_t count);
/* Returns the readings at a frame. `*cursor` starts at 0, and `index` must not fall between calls. */
const struct sensors *series_sensors_at(const struct series_sensors *log, size_t index, size_t *cursor);
