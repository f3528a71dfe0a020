/* The sensor columns of a frame log. They change seldom, so only a row now and then is kept. Starts zeroed. */
#pragma once

#include <stddef.h>

#include "core/input/sensors.h"

struct table;
struct table_row;

struct series_sensors {
	/* Each stands from its frame on, until the next. */
	struct sensor_row {
		size_t index;
		struct sensors sensors;
	} * rows;
	size_t count;
};

/* While loading. */
struct sensor_columns {
	size_t at[SENSOR_COUNT]; /* SIZE_MAX where there is none. */
	bool writes_zero;        /* For a sensor that it lacks, as MangoHud does. */
	uint32_t ever_nonzero;   /* Those that have been other than 0. */
	double kept_s;           /* When the last row that was kept ended. */
	size_t thinnings;
};

/* Offers the row of the frame of that index, which ends at `t_s`, or NAN if the log does not say. False if out of
 * memory. */
bool series_sensors_add(struct series_sensors *log, struct sensor_columns *columns, struct table *table,
                        const struct table_row *row, size_t index, double t_s);
/* For a series that loses the frames before `first`, and then has `count`. */
void series_sensors_crop(struct series_sensors *log, size_t first, size_t count);
/* The reading of a frame. `*cursor` starts at 0, and indices must not fall from call to call. */
const struct sensors *series_sensors_at(const struct series_sensors *log, size_t index, size_t *cursor);
