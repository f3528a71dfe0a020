/* How each row of config/hud_rows.def is drawn, and what must be measured for it. Any thread. */
#pragma once

#include "config/config.h"
#include "overlay/readings.h"
#include "overlay/sections.h"

#define READING_FIELDS_MAX 4

/* What is measured only while something asks for it. */
enum row_need {
	NEED_GPU_TIMING = 1 << 0,
	NEED_DISPLAY_TIMING = 1 << 1,
	NEED_COUNTS = 1 << 2,
	NEED_MEMORY = 1 << 3,
};

/* Of a reading in the panel. */
enum row_width {
	WIDTH_HALF,
	WIDTH_WHOLE,
	WIDTH_TABLE, /* Its fields are a load, a temperature, a power and a clock, and each keeps to its column. */
};

struct row_kind {
	const char *label;
	unsigned needs; /* A sum of enum row_need. */
	bool has_rule;  /* Above a section. */

	/* A row that has `add` is a section. */
	void (*add)(struct page *page);
	void (*add_to_line)(struct line *line);
	/* For a section that appears only once measured: the rows that it would fill, and the fewest that are of use. */
	int (*count_rows)(const struct page *page);
	int rows_min;

	/* Any other row is a reading. It has a field for each SENSOR_BIT, or else the one field that `read` gives. */
	uint32_t sensors[READING_FIELDS_MAX];
	enum row_width width;
	struct field (*read)(const struct live_view *view);
};

extern const struct row_kind row_kinds[ROW_COUNT];

static inline bool row_is_reading(enum hud_row row)
{
	return !row_kinds[row].add;
}

/* One field of a row; empty if it has no such field. A line, where room is short, has no clock speeds. */
struct field row_field(enum hud_row row, int index, const struct live_view *view, bool is_line);

/* Those of the mode in force. Empty with the HUD off, and for the small panel that `rows=auto` gives. */
struct row_list rows_shown(const struct config *config);
/* A set of SENSOR_BITs. */
uint32_t rows_sensors(const struct config *config);
bool rows_need(const struct config *config, enum row_need need);

/* Starts zeroed. */
struct reserved_rows {
	struct row_list list;
	enum counter_view counter_view;
	int list_rows[ROW_COUNT];  /* The most rows that each list has wanted. */
	uint8_t fields[ROW_COUNT]; /* Of each reading, a bit for each field that has had news. */
};

/* Takes in the rows in force, and the view's readings. */
void rows_reserve(struct reserved_rows *reserved, const struct config *config, const struct live_view *view);
/* The set of the list's rows, without the readings that were not named and have had nothing to say. */
uint32_t rows_visible(const struct reserved_rows *reserved);
/* To make room, takes the last reading that was not named out of the set. False if there is none. */
bool rows_drop_last(const struct reserved_rows *reserved, uint32_t *shown);
