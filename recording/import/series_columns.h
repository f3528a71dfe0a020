/* Detects from a frame log's first rows which tool wrote it, and which column holds each figure. */
#pragma once

#include "recording/import/series.h"
#include "recording/import/table.h"

enum column {
	COLUMN_MS,
	COLUMN_MORE_MS, /* Added to COLUMN_MS. */
	COLUMN_FPS,
	COLUMN_GPU_MS,
	COLUMN_ELAPSED,
	COLUMN_FRAME,
	COLUMN_CAUSE,
	COLUMN_APPLICATION,
	COLUMN_PROCESS,
	COLUMN_SWAPCHAIN,
	COLUMN_FRAME_TYPE,
	COLUMN_COUNT,
};

#define COLUMN_ABSENT SIZE_MAX

struct columns {
	size_t at[COLUMN_COUNT];
	size_t count;
	double elapsed_per_s;
	struct sensor_columns sensors;
};

/* Also sets the series' source and system description. On failure, adds the end of a sentence to `problem`. */
bool series_columns_find(struct columns *columns, struct table *table, struct series *series, struct text *problem);
