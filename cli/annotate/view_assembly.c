#include "cli/annotate/view_assembly.h"

#include <stdlib.h>
#include <string.h>

#include "cli/annotate/arrows.h"
#include "cli/profile/allocation.h"
#include "recording/read/decode.h"

#define SHORT_MAX 100
#define CONTEXT_ROWS 6
#define TEXT_COLUMNS_MAX 44
#define PORTS_COLUMNS_MAX 30
#define BESIDE_COLUMNS_MIN 56
#define BESIDE_COLUMNS_MAX 80
#define ROW_BYTES 2048

struct layout {
	const struct view *view;
	const json_t *rows;
	const struct arrows *arrows;
	enum source_place place;
	bool has_timings;
	int beside_columns, line_columns, address_columns, text_columns, ports_columns;
};

static const char *address_of(const json_t *row)
{
	return decode_string(row, "address") + strlen("0x");
}

static void add_text(struct text *text, const struct layout *layout, const json_t *row)
{
	text_add(text, decode_string(row, "text"));
	if (json_object_get(row, "target")) {
		text_add(text, " <");
		rows_add_name(text, layout->view, decode_string(row, "target"));
		text_add(text, ">");
	}
}

static void pad(struct text *text, int columns)
{
	text_format(text, "%*s", MAX(columns - page_columns(text->data), 0), "");
}

/* Adds a string, cut to `columns` with an ellipsis. */
static void add_cut(struct text *text, const char *string, int columns)
{
	if (page_columns(string) <= columns) {
		text_add(text, string);
		return;
	}
	for (int used = 0; *string;) {
		const char *start = string;
		char character[8] = { 0 };

		text_next_character(&string);
		memcpy(character, start, string - start);
		used += page_columns(character);
		if (used >= columns)
			break;
		text_add(text, character);
	}
	text_add(text, "…");
}

static void print_trimmed(const struct layout *layout, struct text *text)
{
	while (text->length > 0 && text->data[text->length - 1] == ' ')
		text->length--;
	fwrite(text->data, 1, text->length, layout->view->page.stream);
	rows_set_colour(layout->view, 0);
	fputc('\n', layout->view->page.stream);
}

static void measure(struct layout *layout, const bool *shown)
{
	layout->ports_columns = strlen("ports");
	for (size_t i = 0; i < json_array_size(layout->rows); i++) {
		const json_t *row = json_array_get(layout->rows, i);
		char buffer[ROW_BYTES];
		struct text text = TEXT_ON(buffer);

		if (!shown[i])
			continue;
		add_text(&text, layout, row);
		layout->text_columns = CLAMP(page_columns(buffer), layout->text_columns, TEXT_COLUMNS_MAX);
		layout->address_columns = MAX((int)strlen(address_of(row)), layout->address_columns);
		layout->ports_columns =
			CLAMP(page_columns(decode_string(row, "ports")), layout->ports_columns, PORTS_COLUMNS_MAX);
		if (json_object_get(row, "line"))
			layout->line_columns = MAX(snprintf(NULL, 0, "%lld", decode_integer(row, "line")), layout->line_columns);
	}
}

static const json_t *line_of(const struct layout *layout, const json_t *row)
{
	const json_t *block =
		json_array_get(json_object_get(layout->view->annotation, "source"), decode_integer(row, "block"));

	JSON_EACH (line, json_object_get(block, "lines"))
		if (decode_integer(line, "line") == decode_integer(row, "line"))
			return line;
	return NULL;
}

static void add_source(struct text *text, const json_t *line, int number_columns)
{
	const char *source = decode_string(line, "text");

	text_format(text, "%*lld: %s", number_columns, decode_integer(line, "line"), source + strspn(source, " "));
}

/* `line` is NULL to leave the source's side empty. */
static void add_beside(struct text *text, const struct layout *layout, const json_t *line, int columns)
{
	char buffer[ROW_BYTES];
	struct text source = TEXT_ON(buffer);

	if (line)
		add_source(&source, line, layout->line_columns);
	add_cut(text, buffer, columns);
	pad(text, columns);
	text_add(text, " ┃");
}

static void print_beside(const struct layout *layout, const json_t *line)
{
	char buffer[ROW_BYTES];
	struct text text = TEXT_ON(buffer);

	if (layout->place != SOURCE_BESIDE)
		return;
	add_beside(&text, layout, line, layout->beside_columns - SHARE_COLUMNS - 2);
	rows_set_colour(layout->view, rows_samples(layout->view, line));
	rows_print_share(layout->view, rows_samples(layout->view, line));
	fprintf(layout->view->page.stream, "  %.*s", (int)(text.length - strlen("┃")), buffer);
	rows_set_colour(layout->view, 0);
	fputs("┃", layout->view->page.stream);
}

/* Adds the margin between the share and the instruction's text, for a remark above the row at `index`. */
static void add_margin(struct text *text, const struct layout *layout, size_t index)
{
	int numbers = layout->place == SOURCE_AS_NUMBERS && layout->line_columns ? layout->line_columns + 2 : 0;

	text_format(text, "%*s", 2 + numbers + layout->address_columns + 2, "");
	arrows_add_above(text, layout->arrows, index);
}

static void print_remark(const struct layout *layout, size_t index, json_int_t samples, const char *words)
{
	char buffer[ROW_BYTES];
	struct text text = TEXT_ON(buffer);

	print_beside(layout, NULL);
	rows_print_share(layout->view, samples);
	add_margin(&text, layout, index);
	fputs(buffer, layout->view->page.stream);
	rows_set_dim(layout->view);
	text = TEXT_ON(buffer);
	text_add(&text, words);
	print_trimmed(layout, &text);
}

static void add_columns(struct text *text, const struct layout *layout, const json_t *row)
{
	const json_t *inlined = json_object_get(row, "inlined");
	int end = layout->text_columns;

	add_text(text, layout, row);
	pad(text, end);
	if (json_object_get(row, "latency"))
		text_format(text, "  %7.0f  %10.2f  %s", decode_number(row, "latency"), decode_number(row, "throughput"),
		            decode_string(row, "ports"));
	if (layout->has_timings)
		pad(text, end + strlen("  latency  throughput  ") + layout->ports_columns);
	if (inlined) {
		text_add(text, "  [");
		rows_add_name(text, layout->view, json_string_value(json_array_get(inlined, json_array_size(inlined) - 1)));
		text_format(text, "%s%s]", json_object_get(row, "inlined_at") ? " " : "", decode_string(row, "inlined_at"));
	}
}

static void print_calls(const struct layout *layout, size_t index)
{
	char buffer[ROW_BYTES];
	struct text margin = TEXT_ON(buffer);

	if (layout->place == SOURCE_BESIDE)
		add_beside(&margin, layout, NULL, layout->beside_columns);
	text_format(&margin, "%*s", SHARE_COLUMNS, "");
	add_margin(&margin, layout, index + 1);
	text_add(&margin, "  ");
	rows_print_calls(layout->view, json_array_get(layout->rows, index), buffer);
}

/* `line` is NULL if the row has the same source line as the previous row. */
static void print_row(const struct layout *layout, size_t index, const json_t *line)
{
	const json_t *row = json_array_get(layout->rows, index);
	const struct view *view = layout->view;
	char buffer[ROW_BYTES];
	struct text text = TEXT_ON(buffer);

	if (line && layout->place == SOURCE_BETWEEN) {
		add_source(&text, line, 0);
		print_remark(layout, index, 0, buffer);
	}
	print_beside(layout, line);
	rows_set_colour(view, rows_samples(view, row));
	rows_print_share(view, rows_samples(view, row));
	rows_set_colour(view, 0);
	text = TEXT_ON(buffer);
	if (layout->place == SOURCE_AS_NUMBERS && layout->line_columns > 0)
		text_format(&text, "  %*.0lld", layout->line_columns, decode_integer(line, "line"));
	text_format(&text, "  %*s  ", layout->address_columns, address_of(row));
	arrows_add_beside(&text, layout->arrows, index);
	text_add(&text, layout->place == SOURCE_BETWEEN ? "  " : "");
	fputs(buffer, view->page.stream);
	text = TEXT_ON(buffer);
	add_columns(&text, layout, row);
	rows_set_colour(view, rows_samples(view, row));
	print_trimmed(layout, &text);
	print_calls(layout, index);
}

static void print_rows(const struct layout *layout, const bool *shown)
{
	const json_t *previous = NULL;
	const char *host = "", *named_host = "";
	size_t next = 0;

	for (size_t i = 0; i < json_array_size(layout->rows); i++) {
		const json_t *row = json_array_get(layout->rows, i);
		char buffer[ROW_BYTES];
		struct text words = TEXT_ON(buffer);
		json_int_t samples = 0;

		if (i == 0 || json_object_get(row, "starts_range"))
			host = decode_string(row, "host");
		if (i < next)
			continue;
		if (!shown[i]) {
			next = rows_skip_fold(layout->view, layout->rows, shown, i, &samples);
			text_add(&words, "⋮ ");
			text_add_counted(&words, next - i, "instruction");
			print_remark(layout, i, samples, buffer);
			previous = NULL;
			continue;
		}
		if (strcmp(host, named_host) != 0)
			text_format(&words, "── %s%s", *host ? "inlined into " : "not inlined", host);
		else if (json_object_get(row, "starts_range"))
			text_add(&words, *host ? "⋮" : "── another part");
		if (words.length > 0)
			print_remark(layout, i, 0, buffer);
		named_host = host;

		const json_t *line = line_of(layout, row);

		print_row(layout, i, line == previous ? NULL : line);
		previous = line;
	}
}

void view_assembly_print(const struct view *view, enum source_place place, int width)
{
	const json_t *rows = json_object_get(view->annotation, "instructions");
	size_t count = json_array_size(rows), *targets = memory_alloc(count, sizeof(*targets));
	bool *shown = rows_choose(view, rows, SHORT_MAX, CONTEXT_ROWS);
	struct layout layout = { .view = view,
		                     .rows = rows,
		                     .place = place,
		                     .has_timings = json_object_get(view->annotation, "timings_for") != NULL,
		                     .beside_columns = CLAMP(width * 2 / 5, BESIDE_COLUMNS_MIN, BESIDE_COLUMNS_MAX) };
	char buffer[ROW_BYTES];

	for (size_t i = 0; i < count; i++) {
		const json_t *jump = json_object_get(json_array_get(rows, i), "jump");

		targets[i] = jump ? (size_t)json_integer_value(jump) : ARROWS_NO_JUMP;
	}

	struct arrows *arrows = arrows_create(targets, shown, count);

	layout.arrows = arrows;
	measure(&layout, shown);
	TEXT_PRINT(buffer, "Assembly, with llvm-mca's cycles for %s", decode_string(view->annotation, "timings_for"));
	page_heading(&view->page, layout.has_timings ? buffer : "Assembly");
	if (layout.has_timings) {
		TEXT_PRINT(buffer, "%*s  latency  throughput  ports", layout.text_columns + (place == SOURCE_BETWEEN ? 2 : 0),
		           "");
		print_remark(&layout, 0, 0, buffer);
	}
	print_rows(&layout, shown);
	arrows_destroy(arrows);
	free(shown);
	free(targets);
}
