/* The rows from ROW_GPU on, each a label and a few figures, as both the panel and the line show them. */
#pragma once

#include "config/hud_rows.h"
#include "core/live.h"
#include "overlay/figure.h"

#define READING_FIELDS_MAX 4

struct field {
	struct figure figure;
	const char *widest; /* Of the number. NULL where the row has no such field. */
	const char *widest_unit;
	bool is_new; /* Reason enough to show it unasked: measured, and not just "no limit" or "not throttled". */
};

struct reading_row {
	const char *label;
	bool is_wide; /* Too long for half of the panel. */
	struct field fields[READING_FIELDS_MAX];
};

/* A line, where room is short, has no clock speeds beside the loads. */
struct reading_row readings_row(enum hud_row row, const struct live_view *view, bool is_line);
/* The SENSOR_BITs that it shows. */
uint32_t readings_sensors(enum hud_row row, bool is_line);
