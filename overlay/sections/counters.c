/* Command counts and GPU counters, by category. Each takes a row, or half a row in the brief view if its name fits. */
#include <string.h>

#include "base/text.h"
#include "overlay/sections.h"

#define COMMANDS "Commands"
#define TURNS_MARK "*"
/* In the brief view, a category has at most this many rows. */
#define GROUP_ROWS_MAX 4
/* Each reading might have a heading of its own. */
#define CELLS_MAX (4 * (GPU_READINGS_MAX + 1))

enum cell_kind {
	CELL_BLANK,
	CELL_HEADING,
	CELL_READING,
};

/* A cell is half a row. A wide cell also covers the blank cell after it. */
struct cell {
	enum cell_kind kind;
	struct gpu_reading reading; /* For a heading, the first reading under it. */
	int hidden;                 /* For a heading, the number of its readings that are left out. */
	bool is_wide;
	bool has_turns; /* For a heading: some of its counters are measured only in turns. */
};

struct cells {
	struct cell at[CELLS_MAX];
	int count;
};

/* Returns a name that fits half a row, or NULL. The brief view leaves out command counts that have no such name. */
static const char *brief_name(const struct counter *counter)
{
	static const char *const names[][2] = {
		{ "draws", "Draws" },
		{ "dispatches", "Dispatches" },
		{ "uploaded_bytes", "Upload" },
		{ "recording", "Recording" },
		{ "vertices", "Vertices" },
		{ "primitives", "Primitives" },
		{ "vertex_invocations", "VS runs" },
		{ "clipping_invocations", "Clip in" },
		{ "clipped_primitives", "Clip out" },
		{ "fragment_invocations", "FS runs" },
		{ "compute_invocations", "CS runs" },
		{ "vertex_ns", "Vertex" },
		{ "fragment_ns", "Fragment" },
		{ "overdraw", "Overdraw" },
		{ "clipped_share", "Clipped" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(names[i][0], counter->name) == 0)
			return names[i][1];
	return NULL;
}

static bool is_in(const struct gpu_reading *reading, const char *category)
{
	return strcmp(reading->counter->category, category) == 0;
}

/* Like gpu_totals_read, with the time spent recording commands added after the command counts. */
static size_t read_all(const struct gpu_totals *totals, struct gpu_reading readings[GPU_READINGS_MAX + 1])
{
	static const struct counter recording = { .name = "recording", .category = COMMANDS, .unit = "ns" };
	size_t count = gpu_totals_read(totals, readings), place = 0;

	if (totals->counted_frames == 0 || totals->commands.recording_ns <= 0)
		return count;
	while (place < count && is_in(&readings[place], COMMANDS))
		place++;
	memmove(&readings[place + 1], &readings[place], (count - place) * sizeof(readings[0]));
	readings[place] =
		(struct gpu_reading){ &recording, (double)totals->commands.recording_ns / (double)totals->counted_frames };
	return count + 1;
}

static void end_row(struct cells *cells)
{
	if (cells->count % 2 != 0)
		cells->at[cells->count++] = (struct cell){ .kind = CELL_BLANK };
}

static void list_cell(struct cells *cells, enum cell_kind kind, struct gpu_reading reading, bool is_wide)
{
	cells->at[cells->count++] = (struct cell){ .kind = kind, .reading = reading, .is_wide = is_wide };
	if (is_wide)
		end_row(cells);
}

static void list_brief_commands(struct cells *cells, const struct gpu_reading *readings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (brief_name(readings[i].counter))
			list_cell(cells, CELL_READING, readings[i], false);
}

static void list_group(struct cells *cells, const struct gpu_reading *readings, size_t count, bool brief)
{
	struct cell *heading = &cells->at[cells->count];
	bool is_wide = !brief || !brief_name(readings[0].counter);
	size_t shown_max = (is_wide ? GROUP_ROWS_MAX : 2 * GROUP_ROWS_MAX) - 1,
		   shown = brief ? MIN(count, shown_max) : count;

	list_cell(cells, CELL_HEADING, readings[0], is_wide);
	heading->hidden = (int)(count - shown);
	for (size_t i = 0; i < shown; i++) {
		list_cell(cells, CELL_READING, readings[i], is_wide);
		heading->has_turns |= readings[i].counter->takes_turns;
	}
}

static void list_cells(struct cells *cells, const struct page *page)
{
	struct gpu_reading readings[GPU_READINGS_MAX + 1];
	bool brief = page->config->counter_view == COUNTER_VIEW_BRIEF;
	size_t count = page->config->counter_view == COUNTER_VIEW_OFF ? 0 : read_all(&page->view->gpu, readings);

	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && is_in(&readings[end], readings[first].counter->category))
			end++;
		if (brief && is_in(&readings[first], COMMANDS))
			list_brief_commands(cells, &readings[first], end - first);
		else
			list_group(cells, &readings[first], end - first, brief);
		end_row(cells);
	}
}

static void add_heading(const struct page *page, struct column column, const struct cell *cell)
{
	char buffer[32];
	struct text note = TEXT_ON(buffer);
	bool has_key = cell->has_turns && cell->is_wide;

	if (cell->hidden > 0)
		text_format(&note, "+%d more%s", cell->hidden, has_key ? "  " : "");
	if (has_key)
		text_add(&note, TURNS_MARK " in turns");
	if (note.length > 0)
		column.right = scene_text_right(page->scene, STYLE_LABEL, column.right, page->y, buffer);
	scene_text_cut(page->scene, STYLE_HEADING, column.left, column.right - page_px(page, UNIT_GAP), page->y,
	               cell->reading.counter->category);
}

/* The name is cut to leave room for the widest number, so that the cut does not move as the value changes. */
static void add_reading(const struct page *page, struct column column, struct gpu_reading reading, bool is_wide)
{
	const struct counter *counter = reading.counter;
	const char *short_name = is_wide ? NULL : brief_name(counter);
	bool is_share = strcmp(counter->name, "clipped_share") == 0;
	const char *unit = is_share ? "%" : counter->unit;
	int unit_width = page_text_width(page, is_wide ? FIGURE_WIDEST_UNIT : figure_widest_unit(unit));
	int gap = page_px(page, UNIT_GAP), mark_width = counter->takes_turns ? page_text_width(page, TURNS_MARK) : 0;
	int right = column.right - (unit_width > 0 ? unit_width + gap : 0) - page_text_width(page, FIGURE_WIDEST_AMOUNT);
	int end = scene_text_cut(page->scene, STYLE_LABEL, column.left, right - mark_width - page_px(page, 1), page->y,
	                         short_name ? short_name : counter->name);

	if (counter->takes_turns)
		scene_text(page->scene, STYLE_FIGURE, end, page->y, TURNS_MARK);
	page_figure(page, column.right, unit_width, figure_amount(is_share ? 100 * reading.value : reading.value, unit));
}

/* Returns how many cells fit. If some do not, the last row is kept free to say how many readings are missing. */
static int fit_cells(const struct cells *cells, int rows, int *missing)
{
	int count = cells->count <= 2 * rows ? cells->count : 2 * (rows - 1);

	if (count >= 2 && cells->at[count - 2].kind == CELL_HEADING && cells->at[count - 2].is_wide)
		count -= 2;
	*missing = 0;
	for (int i = count; i < cells->count; i++)
		*missing += (cells->at[i].kind == CELL_READING) + cells->at[i].hidden;
	return count;
}

int section_counters_rows(const struct page *page)
{
	struct cells cells = { 0 };

	list_cells(&cells, page);
	return cells.count / 2;
}

void section_counters(struct page *page)
{
	struct cells cells = { 0 };
	int missing;

	list_cells(&cells, page);

	int count = fit_cells(&cells, page->rows, &missing);

	for (int i = 0; i < count; i++) {
		const struct cell *cell = &cells.at[i];
		struct column column = cell->is_wide ? page->whole : page->halves[i % 2];

		if (i % 2 == 0)
			page_next_row(page);
		if (cell->kind == CELL_HEADING)
			add_heading(page, column, cell);
		else if (cell->kind == CELL_READING)
			add_reading(page, column, cell->reading, cell->is_wide);
	}
	if (missing > 0) {
		char buffer[48];

		TEXT_PRINT(buffer, "No room for %d more", missing);
		page_next_row(page);
		scene_text(page->scene, STYLE_LABEL, page->whole.left, page->y, buffer);
	}
}
