/* A list of zones from a recording, read as a tree. Names are made plain, and a figure that is missing is NAN. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "core/zones/zone_change.h"
#include "core/zones/zones.h"

#define NO_PARENT ZONE_CHANGE_NONE

struct zone_row {
	char name[ZONE_NAME_BYTES];
	size_t depth, parent;
	double total_ms, self_ms;
	json_t *entry; /* Borrowed, and untrusted. */
};

/* The rows are in depth-first order. */
struct zone_rows {
	bool is_cpu;
	double frames; /* At least 1. */
	uint64_t dropped, omitted;
	size_t count;
	struct zone_row at[ZONES_MAX];
};

/* `holder` is a report or, for GPU zones, a `slow` event. It must outlive the rows. */
void zone_rows_read(struct zone_rows *rows, const json_t *holder, bool is_cpu);
/* Returns the index after the row's last descendant. */
size_t zone_rows_end(const struct zone_rows *rows, size_t at);
/* Adds the row's path, as "scene > shadows". */
void zone_rows_add_path(struct text *text, const struct zone_rows *rows, size_t at);
/* Marks up to about `most` rows, the heaviest first, with their ancestors. Returns the number of marked rows. */
size_t zone_rows_choose(const struct zone_rows *rows, size_t most, bool chosen[ZONES_MAX]);
void zone_rows_mark_path(const struct zone_rows *rows, size_t at, bool chosen[ZONES_MAX]);
/* For a slow frame, returns the innermost zone that holds most of the growth over the usual time, and sets `growth_ms`.
 * Returns NO_PARENT if no zone grew. */
size_t zone_rows_grown(const struct zone_rows *rows, double *growth_ms);
