#include "recording/import/series_columns.h"

#include <math.h>
#include <string.h>

#include "recording/import/numeral.h"
#include "recording/write/frames_csv.h"

#define RAM_KIB_MAX 1e12

struct search {
	struct columns *columns;
	struct series *series;
	struct table_row system_header; /* MangoHud's names for the row that describes the system. Empty until found. */
	bool has_system;
	const char *refusal;
};

/* Ignores case, spaces and underscores. */
static bool is_named(const char *cell, const char *name)
{
	for (; *cell; cell++) {
		if (strchr(" _", *cell))
			continue;
		name += *name == '_';
		if (strncasecmp(cell, name++, 1) != 0)
			return false;
	}
	return *name == '\0';
}

static size_t find(const struct table_row *row, const char *name)
{
	for (size_t i = 0; i < row->filled; i++)
		if (is_named(row->cells[i], name))
			return i;
	return COLUMN_ABSENT;
}

static bool has(const struct table_row *row, const char *name)
{
	return find(row, name) != COLUMN_ABSENT;
}

/* Uses the column of that name, unless an earlier call found one. */
static void use_column(struct search *search, const struct table_row *row, enum column column, const char *name)
{
	if (search->columns->at[column] == COLUMN_ABSENT)
		search->columns->at[column] = find(row, name);
}

static enum table_verdict take_presentmon(struct search *search, const struct table_row *row)
{
	search->series->source = SERIES_PRESENTMON;
	use_column(search, row, COLUMN_MS, "MsBetweenPresents");
	use_column(search, row, COLUMN_MS, "FrameTime");
	if (search->columns->at[COLUMN_MS] == COLUMN_ABSENT) {
		use_column(search, row, COLUMN_MS, "CPUBusy");
		use_column(search, row, COLUMN_MORE_MS, "CPUWait");
	}
	use_column(search, row, COLUMN_GPU_MS, "MsGPUBusy");
	use_column(search, row, COLUMN_GPU_MS, "GPUBusy");
	use_column(search, row, COLUMN_GPU_MS, "MsGPUActive");
	use_column(search, row, COLUMN_APPLICATION, "Application");
	use_column(search, row, COLUMN_PROCESS, "ProcessID");
	use_column(search, row, COLUMN_SWAPCHAIN, "SwapChainAddress");
	use_column(search, row, COLUMN_FRAME_TYPE, "FrameType");
	return TABLE_HEADER;
}

static enum table_verdict take_mangohud(struct search *search, const struct table_row *row)
{
	search->series->source = has(row, "frame") && has(row, "cause") ? SERIES_FRAMES_CSV : SERIES_MANGOHUD;
	use_column(search, row, COLUMN_MS, "frametime");
	use_column(search, row, COLUMN_FPS, "fps");
	use_column(search, row, COLUMN_ELAPSED, "elapsed");
	use_column(search, row, COLUMN_GPU_MS, "MsGPUBusy");
	use_column(search, row, COLUMN_FRAME, "frame");
	use_column(search, row, COLUMN_CAUSE, "cause");
	search->columns->sensors.writes_zero = search->series->source == SERIES_MANGOHUD;
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
		if (frames_csv_sensors() & SENSOR_BIT(sensor))
			search->columns->sensors.at[sensor] = find(row, sensor_kinds[sensor].name);
	return TABLE_HEADER;
}

/* The oldest MangoHud names no columns. Each sample begins with its rate, and ends with its time in microseconds. */
static enum table_verdict take_unnamed(struct search *search, const struct table_row *row)
{
	search->series->source = SERIES_MANGOHUD;
	search->series->is_sampled = true;
	search->columns->at[COLUMN_FPS] = 0;
	search->columns->at[COLUMN_ELAPSED] = row->filled - 1;
	search->columns->elapsed_per_s = 1e6;
	return TABLE_FIRST_ROW;
}

static void read_system(struct series *series, const struct table_row *header, const struct table_row *row)
{
	double ram_kib = numeral_parse(table_cell(row, find(header, "ram")), 0);

	TEXT_COPY_PLAIN(series->gpu, table_cell(row, find(header, "gpu")));
	TEXT_COPY_PLAIN(series->driver, table_cell(row, find(header, "driver")));
	TEXT_COPY_PLAIN(series->machine.os, table_cell(row, find(header, "os")));
	TEXT_COPY_PLAIN(series->machine.cpu, table_cell(row, find(header, "cpu")));
	TEXT_COPY_PLAIN(series->machine.kernel, table_cell(row, find(header, "kernel")));
	TEXT_COPY_PLAIN(series->machine.governor, table_cell(row, find(header, "cpuscheduler")));
	if (ram_kib > 0 && ram_kib < RAM_KIB_MAX)
		series->machine.ram_bytes = (uint64_t)ram_kib * 1024;
}

static void note_system(struct search *search, const struct table_row *row)
{
	if (has(row, "os") && has(row, "cpu") && has(row, "gpu")) {
		search->system_header = *row;
	} else if (!search->has_system && row->filled > find(&search->system_header, "gpu")) {
		search->has_system = true;
		read_system(search->series, &search->system_header, row);
	}
}

static enum table_verdict classify_row(const struct table_row *row, void *context)
{
	struct search *search = context;

	search->columns->count = row->filled;
	if (has(row, "fps") && has(row, "frametime"))
		return take_mangohud(search, row);
	if (has(row, "MsBetweenPresents") ||
	    (has(row, "Application") && (has(row, "FrameTime") || (has(row, "CPUBusy") && has(row, "CPUWait")))))
		return take_presentmon(search, row);
	if (search->has_system && row->filled > 2 &&
	    !isnan(numeral_parse(row->cells[0], 0) + numeral_parse(row->cells[1], 0)))
		return take_unnamed(search, row);
	if (has(row, "AverageFPS"))
		search->refusal = " is MangoHud's summary, which holds no frames; name the log beside it";
	else if (has(row, "Application") && has(row, "ProcessID"))
		search->refusal = " is PresentMon's, but has no frame times: no MsBetweenPresents, FrameTime or CPUBusy";
	note_system(search, row);
	return TABLE_SKIP;
}

bool series_columns_find(struct columns *columns, struct table *table, struct series *series, struct text *problem)
{
	struct search search = {
		.columns = columns,
		.series = series,
		.refusal = " is no recording and no frame log: near its start, no row names the columns of Culprit or "
				   "MangoHud (fps, frametime) or of PresentMon (MsBetweenPresents, FrameTime)",
	};

	columns->elapsed_per_s = (double)NS_PER_S;
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		columns->at[column] = COLUMN_ABSENT;
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
		columns->sensors.at[sensor] = COLUMN_ABSENT;
	if (table_find_start(table, classify_row, &search))
		return true;
	text_add(problem, search.refusal);
	return false;
}
