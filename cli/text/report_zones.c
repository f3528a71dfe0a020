#include <math.h>

#include "cli/text/report_sections.h"
#include "recording/read/decode.h"
#include "recording/words.h"
#include "recording/words_gpu.h"

#define ZONES_SHOWN 24
#define COLUMNS_MAX 8
#define CELL_BYTES 48
#define CELL_GAP 2

enum format {
	FORMAT_TOTAL, /* This format and the next two divide by the number of frames. */
	FORMAT_FRAME_MS,
	FORMAT_RATE,
	FORMAT_MS,
	FORMAT_SHARE,
	FORMAT_COUNT,
	FORMAT_SIZE,
	FORMAT_WAITING,
	FORMAT_LONGEST_WAIT,
	FORMAT_GROWTH,
};

/* A list of columns ends with a column that has no title. */
struct column {
	const char *title, *key;
	enum format format;
};

static const struct column time_columns[] = {
	{ "total", NULL, FORMAT_TOTAL },
	{ "self", "self_ms", FORMAT_FRAME_MS },
	{ "share", "share", FORMAT_SHARE },
	{ "calls", "calls", FORMAT_RATE },
	{ "mean", "mean_ms", FORMAT_MS },
	{ "longest", "max_ms", FORMAT_MS },
	{ "record", "recording_ms", FORMAT_FRAME_MS },
	{ "delay", "delay_ms", FORMAT_MS },
	{ 0 },
};

static const struct column inside_columns[] = {
	{ "running", "running_ms", FORMAT_FRAME_MS },
	{ "waiting", NULL, FORMAT_WAITING },
	{ "most for", NULL, FORMAT_LONGEST_WAIT },
	{ "messages", "messages", FORMAT_COUNT },
	{ "allocations", "allocations", FORMAT_COUNT },
	{ "size", "allocated_bytes", FORMAT_SIZE },
	{ 0 },
};

static const struct column frame_columns[] = {
	{ "ms", NULL, FORMAT_TOTAL },     { "usual", "usual_ms", FORMAT_MS }, { "growth", "usual_ms", FORMAT_GROWTH },
	{ "self", "self_ms", FORMAT_MS }, { "calls", "calls", FORMAT_COUNT }, { 0 },
};

struct zone_listing {
	const struct zone_rows *rows;
	const bool *chosen;
	int indent;
	bool with_paths;
};

static void add_ms(struct text *cell, double ms)
{
	if (ms > 0 && ms < 0.0005)
		text_add(cell, "<0.001");
	else if (!isnan(ms))
		text_format(cell, "%.3f", ms);
}

static void add_waiting(struct text *cell, const struct zone_rows *rows, json_t *entry, enum format format)
{
	struct parts waits = { 0 };
	enum cause ranked[CAUSE_COUNT];

	decode_parts(json_object_get(entry, "waiting"), &waits);
	if (rank_parts(&waits, ranked) == 0)
		return;
	if (format == FORMAT_WAITING)
		add_ms(cell, ns_to_ms(parts_total_ns(&waits)) / rows->frames);
	else
		text_add(cell, cause_name(ranked[0]));
}

static void add_cell(struct text *cell, const struct zone_rows *rows, size_t at, const struct column *column)
{
	const struct zone_row *row = &rows->at[at];
	double figure = column->key ? decode_amount(row->entry, column->key) : row->total_ms;

	if (isnan(figure))
		return;
	switch (column->format) {
	case FORMAT_TOTAL:
	case FORMAT_FRAME_MS:
		add_ms(cell, figure / rows->frames);
		break;
	case FORMAT_RATE:
		words_add_reading(cell, figure / rows->frames, "count");
		break;
	case FORMAT_MS:
		add_ms(cell, figure);
		break;
	case FORMAT_SHARE:
		words_add_share(cell, figure);
		break;
	case FORMAT_COUNT:
	case FORMAT_SIZE:
		if (figure > 0)
			words_add_reading(cell, figure, column->format == FORMAT_SIZE ? "bytes" : "count");
		break;
	case FORMAT_WAITING:
	case FORMAT_LONGEST_WAIT:
		add_waiting(cell, rows, row->entry, column->format);
		break;
	case FORMAT_GROWTH:
		if (!isnan(row->total_ms))
			text_format(cell, "%+.3f", row->total_ms - figure);
		break;
	}
}

/* Returns the column's width, or 0 if all its cells are empty. An empty column is left out. */
static int measure_column(const struct zone_listing *listing, const struct column *column)
{
	int width = 0, title_width = page_columns(column->title);

	for (size_t i = 0; i < listing->rows->count; i++) {
		struct text cell = EMPTY_TEXT(CELL_BYTES);

		if (listing->chosen[i])
			add_cell(&cell, listing->rows, i, column);
		width = MAX(width, (int)cell.length);
	}
	return width > 0 ? MAX(width, title_width) : 0;
}

/* The name comes last, so that a long name is never cut and does not shift the figures. */
static void print_row(const struct page *page, const struct zone_listing *listing, const struct column *columns,
                      const int *widths, size_t at)
{
	const struct zone_row *row = &listing->rows->at[at];

	page_cell(page, "", listing->indent);
	for (size_t i = 0; columns[i].title; i++) {
		struct text cell = EMPTY_TEXT(CELL_BYTES);

		add_cell(&cell, listing->rows, at, &columns[i]);
		if (widths[i] > 0)
			fprintf(page->stream, "%*s%*s", widths[i], page_or_dash(cell.data), CELL_GAP, "");
	}
	if (listing->with_paths)
		fprintf(page->stream, "%s\n", PHRASE(zone_rows_add_path, listing->rows, at));
	else
		fprintf(page->stream, "%*s%s\n", 2 * (int)row->depth, "", row->name);
}

/* Prints nothing if all cells are empty. `legend` goes above the table, and may be NULL. */
static void print_table(const struct page *page, const struct zone_listing *listing, const struct column *columns,
                        const char *legend)
{
	int widths[COLUMNS_MAX] = { 0 }, whole_width = 0;

	for (size_t i = 0; columns[i].title; i++) {
		widths[i] = measure_column(listing, &columns[i]);
		whole_width += widths[i];
	}
	if (whole_width == 0)
		return;
	if (legend) {
		fputc('\n', page->stream);
		page_paragraph(page, listing->indent, legend);
	}
	page_cell(page, "", listing->indent);
	for (size_t i = 0; columns[i].title; i++)
		if (widths[i] > 0)
			fprintf(page->stream, "%*s%*s", widths[i], columns[i].title, CELL_GAP, "");
	fputs("zone\n", page->stream);
	for (size_t i = 0; i < listing->rows->count; i++)
		if (listing->chosen[i])
			print_row(page, listing, columns, widths, i);
}

static void print_notes(const struct page *page, const struct zone_rows *rows, size_t shown)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);

	text_format(&text, "Share is of the parent or of %s; mean and longest are of one call. ",
	            rows->is_cpu ? "the frame" : "all GPU time");
	if (!rows->is_cpu)
		text_add(&text, "Record is the CPU time spent recording, and delay runs from submit to start. ");
	if (shown < rows->count)
		text_format(&text, "Not shown: %s, which --all-zones adds. ", COUNTED(rows->count - shown, "lighter zone"));
	if (rows->omitted > 0)
		text_format(&text, "Left out of the recording for size: %s. ", COUNTED(rows->omitted, "light zone"));
	if (rows->dropped > 0)
		text_format(&text, "Past a limit or not timed, and counted as the parent's own time: %s. ",
		            COUNTED(rows->dropped, "call"));
	text_add(&text, "--zone NAME shows one in full.");
	fputc('\n', page->stream);
	page_paragraph(page, REPORT_INDENT, text.data);
}

void report_zones_run(const struct page *page, const json_t *report, bool is_cpu, bool all)
{
	struct zone_rows rows;
	bool chosen[ZONES_MAX] = { 0 };
	struct zone_listing listing = { &rows, chosen, REPORT_INDENT, false };

	zone_rows_read(&rows, report, is_cpu);
	if (rows.count == 0)
		return;

	size_t shown = zone_rows_choose(&rows, all ? ZONES_MAX : ZONES_SHOWN, chosen);

	page_heading(page, is_cpu ? "CPU zones, in ms per frame" : "GPU zones, in ms per frame");
	print_table(page, &listing, time_columns, NULL);
	print_table(page, &listing, inside_columns, "Inside them, with counts for the whole run:");
	print_notes(page, &rows, shown);
}

void report_zones_heaviest(const struct page *page, const json_t *report)
{
	struct zone_rows rows;
	const struct zone_row *heaviest = NULL;

	zone_rows_read(&rows, report, false);
	for (size_t i = 0; i < rows.count; i++)
		if (rows.at[i].self_ms > (heaviest ? heaviest->self_ms : 0))
			heaviest = &rows.at[i];
	if (heaviest)
		page_paragraph(page, 0,
		               FORMATTED("The heaviest GPU zone takes %s a frame: %s", FINE_MS(heaviest->self_ms / rows.frames),
		                         PHRASE(zone_rows_add_path, &rows, (size_t)(heaviest - rows.at))));
}

void report_zones_frame(const struct page *page, int indent, const json_t *event, size_t most)
{
	struct zone_rows rows;
	bool chosen[ZONES_MAX] = { 0 };
	double growth_ms;

	zone_rows_read(&rows, event, false);
	zone_rows_mark_path(&rows, zone_rows_grown(&rows, &growth_ms), chosen);
	zone_rows_choose(&rows, most, chosen);
	print_table(page, &(struct zone_listing){ &rows, chosen, indent, false }, frame_columns, NULL);
}

void report_zones_with_paths(const struct page *page, const struct zone_rows *rows, const bool chosen[ZONES_MAX])
{
	print_table(page, &(struct zone_listing){ rows, chosen, REPORT_INDENT, true }, time_columns, NULL);
}
