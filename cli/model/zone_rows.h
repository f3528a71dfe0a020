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

/* Depth first. */
struct zone_rows {
	bool is_cpu;
	double frames; /* At least 1. */
	uint64_t dropped, omitted;
	size_t count;
	struct zone_row at[ZONES_MAX];
};

/* From a report or, for the GPU, a `slow` event, which must outlive the rows. */
void zone_rows_read(struct zone_rows *rows, const json_t *holder, bool is_cpu);
/* The place after the last descendant. */
size_t zone_rows_end(const struct zone_rows *rows, size_t at);
/* "scene > shadows" */
void zone_rows_add_path(struct text *text, const struct zone_rows *rows, size_t at);
/* Marks up to about `most` rows, the heaviest first, with their ancestors. Returns the number of marked rows. */
size_t zone_rows_choose(const struct zone_rows *rows, size_t most, bool chosen[ZONES_MAX]);
void zone_rows_mark_path(const struct zone_rows *rows, size_t at, bool chosen[ZONES_MAX]);
/* In a slow frame, the innermost zone that holds most of the growth over the usual, and by how much; NO_PARENT if none
 * grew. */
size_t zone_rows_grown(const struct zone_rows *rows, double *growth_ms);
