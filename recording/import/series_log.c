#include "recording/import/series_log.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "recording/import/series_columns.h"

#define STREAMS_MAX 256
/* A nanosecond, and a year in microseconds. */
#define FRAME_TIME_MIN 1e-6
#define FRAME_TIME_MAX 3e13
#define ELAPSED_MAX_S 1e8
#define FRAME_NUMBER_MAX 1e15

/* The frames of one swapchain of one program. Only PresentMon's logs have several. */
struct stream {
	char application[TABLE_CELL_BYTES], process[TABLE_CELL_BYTES], swapchain[TABLE_CELL_BYTES];
	struct series_frame *frames; /* Until set_times, `t_s` is the log's own value, or NAN. */
	uint8_t *causes;
	size_t count, generated;
};

struct import {
	struct series *series;
	struct table *table;
	struct columns columns;
	struct text *problem;
	double ms_per_unit; /* 0 until a row has shown the unit of frame times. */
	bool has_times;
	size_t rows, unreadable_rows, overfull_rows, previous_cells;
	size_t stream_count, latest_stream;
	struct stream streams[STREAMS_MAX];
};

static const char *cell(const struct import *import, const struct table_row *row, enum column column)
{
	return table_cell(row, import->columns.at[column]);
}

static double number(const struct import *import, const struct table_row *row, enum column column)
{
	return table_number(import->table, cell(import, row, column));
}

static struct stream *find_stream(struct import *import, const struct table_row *row)
{
	const char *process = cell(import, row, COLUMN_PROCESS), *swapchain = cell(import, row, COLUMN_SWAPCHAIN);
	const char *application = cell(import, row, COLUMN_APPLICATION);

	for (size_t i = 0, at = import->latest_stream; i < import->stream_count; i++) {
		struct stream *stream = &import->streams[at];

		if (strcmp(stream->process, process) == 0 && strcasecmp(stream->swapchain, swapchain) == 0 &&
		    (*process || strcasecmp(stream->application, application) == 0)) {
			import->latest_stream = at;
			return stream;
		}
		at = (at + 1) % import->stream_count;
	}
	if (import->stream_count == STREAMS_MAX) {
		text_format(import->problem, " has over %d swapchains, the limit; record one program alone", STREAMS_MAX);
		return NULL;
	}

	struct stream *added = &import->streams[import->stream_count++];

	memcpy(added->process, process, strlen(process) + 1);
	memcpy(added->swapchain, swapchain, strlen(swapchain) + 1);
	memcpy(added->application, application, strlen(application) + 1);
	return added;
}

static double frame_time(struct import *import, const struct table_row *row)
{
	/* A word such as "Total" or "Average" in the fps column marks a row that was added by hand. */
	if (isalpha((unsigned char)*cell(import, row, COLUMN_FPS)))
		return NAN;
	if (import->columns.at[COLUMN_MS] == COLUMN_ABSENT)
		return 1000 / number(import, row, COLUMN_FPS);

	double time = number(import, row, COLUMN_MS);

	if (import->columns.at[COLUMN_MORE_MS] != COLUMN_ABSENT)
		time += number(import, row, COLUMN_MORE_MS);
	/* MangoHud went from microseconds to milliseconds under the same header. */
	if (import->ms_per_unit == 0) {
		double units_per_s = time * number(import, row, COLUMN_FPS);

		if (units_per_s > 500 && units_per_s < 2000)
			import->ms_per_unit = 1;
		else if (units_per_s > 5e5 && units_per_s < 2e6)
			import->ms_per_unit = 1e-3;
	}
	return time;
}

/* A spreadsheet may have changed the name's case, or filled empty cells with something like "-". */
static uint8_t cause_of(const char *name)
{
	if (!*name)
		return SERIES_NOT_SLOW;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (strcasecmp(name, cause_name(cause)) == 0)
			return cause;
	return SERIES_UNJUDGED;
}

static bool add_frame(struct import *import, const struct table_row *row, double time)
{
	struct stream *stream = find_stream(import, row);
	double gpu_ms = number(import, row, COLUMN_GPU_MS), frame = number(import, row, COLUMN_FRAME);
	double t_s = number(import, row, COLUMN_ELAPSED) / import->columns.elapsed_per_s;
	const char *type = cell(import, row, COLUMN_FRAME_TYPE);

	if (!stream)
		return false;
	if (!ARRAY_EXTEND(stream->frames, stream->count) || !ARRAY_EXTEND(stream->causes, stream->count) ||
	    !series_sensors_add(&import->series->sensors, &import->columns.sensors, import->table, row, stream->count,
	                        t_s)) {
		text_add(import->problem, " cannot be read: out of memory");
		return false;
	}
	if (frame >= 1 && frame < FRAME_NUMBER_MAX)
		series_set_number(import->series, stream->count, (uint64_t)frame);
	import->has_times |= !isnan(t_s);
	stream->generated += *type && strcasecmp(type, "Application") != 0 && strcasecmp(type, "NA") != 0;
	stream->causes[stream->count] = cause_of(cell(import, row, COLUMN_CAUSE));
	stream->frames[stream->count++] = (struct series_frame){
		.t_s = t_s,
		.ms = (float)time,
		.gpu_ms = gpu_ms >= 0 && gpu_ms < FRAME_TIME_MAX ? (float)gpu_ms : NAN,
	};
	return true;
}

/* A decimal comma that is not quoted splits its number, and pushes the last figures past the last column. */
static bool is_overfull(const struct import *import, const struct table_row *row)
{
	return row->filled > import->columns.count && table_has_commas_between_cells(import->table) &&
	       !isnan(table_number(import->table, row->cells[import->columns.count]));
}

static bool take_row(const struct table_row *row, void *context)
{
	struct import *import = context;
	size_t whole_cells = import->rows > 0 ? MIN(import->previous_cells, import->columns.count) : import->columns.count;

	if (row->is_unended && row->count < whole_cells)
		return true;
	import->previous_cells = row->count;
	if (++import->rows > SERIES_ROWS_MAX) {
		text_format(import->problem, " has over %d million rows, the limit", SERIES_ROWS_MAX / 1000000);
		return false;
	}
	if (is_overfull(import, row)) {
		import->overfull_rows++;
		return true;
	}

	double time = frame_time(import, row);

	if (time >= FRAME_TIME_MIN && time <= FRAME_TIME_MAX)
		return add_frame(import, row, time);
	/* PresentMon writes 0 or NA for a swapchain's first present, which is not an error. */
	import->unreadable_rows += time != 0 && strcasecmp(cell(import, row, COLUMN_MS), "NA") != 0;
	return true;
}

static bool is_compositor(const struct stream *stream)
{
	return strcasecmp(stream->application, "dwm.exe") == 0;
}

static struct stream *choose_stream(struct import *import)
{
	struct stream *best = &import->streams[0];

	for (size_t i = 1; i < import->stream_count; i++) {
		struct stream *stream = &import->streams[i];

		if (is_compositor(stream) == is_compositor(best) ? stream->count > best->count : is_compositor(best))
			best = stream;
	}
	return best;
}

/* A log is sampled if most rows lie further apart than their frame times. A pause separates only a few. */
static bool looks_sampled(const struct series *series)
{
	size_t apart = 0;
	double sum_s = 0;

	for (size_t i = 1; i < series->count; i++) {
		double length_s = series->frames[i].ms / 1e3;

		apart += series->frames[i].t_s - series->frames[i - 1].t_s > 1.2 * length_s;
		sum_s += length_s;
	}
	return 2 * apart >= series->count && sum_s < 0.85 * (series->frames[series->count - 1].t_s - series->frames[0].t_s);
}

/* A log of every frame is timed by summing frame times, since a spreadsheet may have rounded `elapsed`. */
static void set_times(struct series *series)
{
	bool has_gaps = series->is_sampled || series->source == SERIES_FRAMES_CSV;
	double t_s = 0;

	for (size_t i = 0; i < series->count; i++) {
		struct series_frame *frame = &series->frames[i];

		t_s = has_gaps && frame->t_s > t_s && frame->t_s < ELAPSED_MAX_S ? frame->t_s : t_s + frame->ms / 1e3;
		frame->t_s = t_s = fmin(t_s, ELAPSED_MAX_S);
	}
}

static void describe(const struct import *import, const struct stream *stream)
{
	struct series *series = import->series;
	struct text caveat = TEXT_ON(series->caveat);
	size_t skipped = import->unreadable_rows + import->overfull_rows;

	TEXT_COPY_PLAIN(series->game, stream->application);
	if (series->is_sampled)
		text_add(&caveat, "This log holds samples and not every frame, so its lows are unreliable; "
		                  "MangoHud logs every frame with log_interval=0. ");
	else if (series->source == SERIES_MANGOHUD && !import->has_times)
		text_add(&caveat,
		         "This log has no times in a column `elapsed`, so its rows are taken for every frame, though they "
		         "may be samples. ");
	if (skipped > 0) {
		text_add(&caveat, "Skipped ");
		text_add_counted(&caveat, skipped, "row");
		text_add(&caveat, " with no frame time that makes sense. ");
	}
	if (stream->generated > 0) {
		text_add(&caveat, "The figures include ");
		text_add_counted(&caveat, stream->generated, "generated frame");
		text_add(&caveat, ". ");
	}
	if (import->stream_count > 1) {
		text_format(&caveat, "Of the log's %zu swapchains, this is the busiest one of %s, process ",
		            import->stream_count, series->game);
		text_add_plain(&caveat, stream->process);
		text_add(&caveat, ". ");
	}
	if (caveat.length > 0 && !caveat.cut)
		series->caveat[caveat.length - 1] = '\0';
}

static void take_stream(struct import *import, struct stream *stream)
{
	struct series *series = import->series;

	series->frames = stream->frames;
	series->causes = stream->causes;
	series->count = stream->count;
	stream->frames = NULL;
	stream->causes = NULL;
	for (size_t i = 0; import->ms_per_unit > 0 && i < series->count; i++)
		series->frames[i].ms = (float)(series->frames[i].ms * import->ms_per_unit);
	/* MangoHud may time its first frame from the machine's start. */
	if (series->source == SERIES_MANGOHUD && series->count > 1 &&
	    series->frames[0].ms / 1e3 > series->frames[0].t_s + 10) {
		memmove(series->frames, series->frames + 1, --series->count * sizeof(*series->frames));
		series_sensors_crop(&series->sensors, 1, series->count);
		import->unreadable_rows++;
	}
	series->is_sampled |= series->source == SERIES_MANGOHUD && looks_sampled(series);
	set_times(series);
	describe(import, stream);
}

static const char *find_refusal(const struct import *import)
{
	if (2 * import->overfull_rows > import->rows)
		return " is ambiguous: its rows have more cells than it has columns, as when commas both part the cells and "
			   "mark the decimals; save it with semicolons or with decimal points";
	if (table_is_ambiguous(import->table))
		return " is ambiguous: nothing tells whether a comma as in 1,234 marks decimals or thousands; save it with "
			   "decimal points";
	if (import->stream_count == 0)
		return import->rows > 0 ? " has no frames: no row has a frame time above 0" : " has no frames";
	return NULL;
}

static bool import_rows(struct import *import)
{
	if (!series_columns_find(&import->columns, import->table, import->series, import->problem) ||
	    !table_read(import->table, take_row, import))
		return false;

	const char *refusal = find_refusal(import);

	if (refusal)
		text_add(import->problem, refusal);
	else
		take_stream(import, choose_stream(import));
	return !refusal;
}

bool series_log_read(struct series *series, const char *path, struct text *problem)
{
	struct import *import = calloc(1, sizeof(*import));

	if (!import) {
		text_add(problem, " cannot be read: out of memory");
		return false;
	}
	series->first_frame = 1;
	import->series = series;
	import->problem = problem;
	import->table = table_open(path, problem);

	bool read = import->table && import_rows(import);

	for (size_t i = 0; i < import->stream_count; i++) {
		free(import->streams[i].frames);
		free(import->streams[i].causes);
	}
	table_close(import->table);
	free(import);
	return read;
}
