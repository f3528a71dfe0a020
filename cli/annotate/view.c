#include "cli/annotate/view.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cli/annotate/cost.h"
#include "cli/annotate/view_assembly.h"
#include "recording/read/decode.h"

#define SHORT_MAX 80
#define CONTEXT_LINES 3
/* A source listing with more lines than this is preceded by its hottest lines. */
#define SHORT_LISTING_LINES 30
#define HOTTEST_MAX 3
#define INLINED_LISTED_MAX 10
#define INLINED_BLOCKS_MAX 4
#define INLINED_LINE_PERCENT_MIN 2
#define SIDE_BY_SIDE_COLUMNS_MIN 130
#define TIMINGS_COLUMNS 50
#define RATE_COLUMNS 8

static const struct rate {
	const char *key, *title, *unit;
	int decimals;
} rates[] = {
	{ "ipc", "IPC", "", 2 },
	{ "cache_miss_percent", "cache", "%", 1 },
	{ "branch_miss_percent", "branch", "%", 1 },
};

static void add_rate(struct text *text, const json_t *object, const struct rate *rate)
{
	const json_t *figure = json_object_get(object, rate->key);

	if (figure)
		text_format(text, "%.*f%s", rate->decimals, json_number_value(figure), rate->unit);
}

static void add_function_rates(struct text *text, const json_t *annotation)
{
	static const char *const words[COUNT_OF(rates)] = { "instructions per cycle", "of cache references miss",
		                                                "of branches are mispredicted" };

	for (size_t i = 0; i < COUNT_OF(rates); i++) {
		if (json_object_get(annotation, rates[i].key)) {
			text_add(text, text->length > 0 ? ", " : "In its own code: ");
			add_rate(text, annotation, &rates[i]);
			text_format(text, " %s", words[i]);
		}
	}
	text_add(text, text->length > 0 ? "." : "");
}

static void print_head(const struct view *view, const char *selection)
{
	const json_t *annotation = view->annotation;
	json_int_t self = decode_integer(annotation, "self"), called = decode_integer(annotation, "total") - self;
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	page_bold(&view->page, true);
	fputs(decode_string(annotation, "name"), view->page.stream);
	page_bold(&view->page, false);
	fprintf(view->page.stream, " in %s: %s\n", decode_string(annotation, "module"), selection);
	text_add(&text, "Of ");
	text_add_counted(&text, decode_integer(annotation, "selected"), "sample");
	text_add(&text, ", ");
	text_add_count(&text, self);
	text_add(&text, " fell in its own code");
	if (called > 0) {
		text_add(&text, " and ");
		text_add_count(&text, called);
		text_add(&text, view->with_callees ? " in what it calls. Shares are of both."
		                                   : " in what it calls. Shares are of its own; --callees adds the others.");
	} else {
		text_add(&text, ".");
	}
	page_paragraph(&view->page, 0, buffer);
	text = TEXT_ON(buffer);
	add_function_rates(&text, annotation);
	if (text.length > 0)
		page_paragraph(&view->page, 0, buffer);
	JSON_EACH (note, json_object_get(annotation, "notes"))
		fprintf(view->page.stream, "%s\n", json_string_value(note));
}

/* Adds a line's rates, or the column titles if `line` is NULL. */
static void add_rates(struct text *text, const struct view *view, const json_t *line)
{
	for (size_t i = 0; i < COUNT_OF(rates); i++) {
		char buffer[32];
		struct text cell = TEXT_ON(buffer);

		add_rate(&cell, line, &rates[i]);
		if (json_object_get(view->annotation, rates[i].key))
			text_format(text, "%*s", RATE_COLUMNS, line ? buffer : rates[i].title);
	}
}

static void print_line(const struct view *view, const json_t *line, int number_columns)
{
	const json_t *inlined = json_object_get(line, "inlined");
	const char *source = decode_string(line, "text");
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	add_rates(&text, view, line);
	text_format(&text, "  %*lld", number_columns, decode_integer(line, "line"));

	int indent = SHARE_COLUMNS + text.length + 2 + strspn(source, " ");

	text_format(&text, "%s%s", *source ? "  " : "", source);
	rows_set_colour(view, rows_samples(view, line));
	rows_print_share(view, rows_samples(view, line));
	fputs(buffer, view->page.stream);
	if (inlined && rows_samples(view, line) > 0) {
		rows_set_dim(view);
		fputs("  [inlined]", view->page.stream);
	}
	rows_set_colour(view, 0);
	fputc('\n', view->page.stream);
	TEXT_PRINT(buffer, "%*s", indent, "");
	rows_print_calls(view, line, buffer);
}

static void print_block(const struct view *view, const json_t *block)
{
	const json_t *lines = json_object_get(block, "lines");
	size_t count = json_array_size(lines);
	int number_columns = snprintf(NULL, 0, "%lld", decode_integer(json_array_get(lines, count - 1), "line"));
	bool *shown = rows_choose(view, lines, SHORT_MAX, CONTEXT_LINES);
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	if (json_object_get(block, "is_inlined")) {
		rows_add_name(&text, view, decode_string(block, "function"));
		text_add(&text, ", inlined from ");
	}
	text_add(&text, decode_string(block, "file"));
	page_heading(&view->page, buffer);
	text = TEXT_ON(buffer);
	add_rates(&text, view, NULL);
	if (text.length > 0)
		fprintf(view->page.stream, "%*s%s\n", SHARE_COLUMNS, "share", buffer);

	int indent = text.length + 2 + number_columns - 1;

	for (size_t i = 0; i < count;) {
		const json_t *line = json_array_get(lines, i);
		json_int_t samples = 0;
		size_t next = rows_skip_fold(view, lines, shown, i, &samples);
		bool follows_gap =
			i > 0 && decode_integer(line, "line") > decode_integer(json_array_get(lines, i - 1), "line") + 1;

		if (next > i || follows_gap) {
			rows_print_share(view, samples);
			fprintf(view->page.stream, "%*s⋮\n", indent, "");
		}
		if (next < count)
			print_line(view, json_array_get(lines, next), number_columns);
		i = next + 1;
	}
	free(shown);
}

static bool has_text(const json_t *block)
{
	return json_object_get(json_array_get(json_object_get(block, "lines"), 0), "text") != NULL;
}

static bool is_own(const json_t *block)
{
	return block && !json_object_get(block, "is_inlined");
}

struct hot_line {
	const json_t *block, *line;
};

/* Also prints them if the source cannot be read, since the line numbers are still useful. */
static void print_hottest(const struct view *view, const json_t *blocks)
{
	struct hot_line hottest[HOTTEST_MAX + 1] = { 0 };
	size_t count = 0;

	for (size_t b = 0; is_own(json_array_get(blocks, b)); b++) {
		const json_t *block = json_array_get(blocks, b), *lines = json_object_get(block, "lines");

		count += has_text(block) ? json_array_size(lines) : SHORT_LISTING_LINES + 1;
		JSON_EACH (line, lines) {
			size_t place = HOTTEST_MAX;

			for (; place > 0 && rows_samples(view, hottest[place - 1].line) < rows_samples(view, line); place--)
				hottest[place] = hottest[place - 1];
			hottest[place] = (struct hot_line){ block, line };
		}
	}
	if (count <= SHORT_LISTING_LINES || !hottest[0].line)
		return;
	page_heading(&view->page, "Hottest lines");
	for (const struct hot_line *hot = hottest; hot < hottest + HOTTEST_MAX && hot->line; hot++) {
		const char *source = decode_string(hot->line, "text");

		rows_set_colour(view, rows_samples(view, hot->line));
		rows_print_share(view, rows_samples(view, hot->line));
		fprintf(view->page.stream, "  %s:%lld%s%s", basename(decode_string(hot->block, "file")),
		        decode_integer(hot->line, "line"), *source ? "  " : "", source + strspn(source, " "));
		rows_set_colour(view, 0);
		fputc('\n', view->page.stream);
	}
}

static void print_inlined(const struct view *view)
{
	json_t *inlined = json_copy(json_object_get(view->annotation, "inlined"));
	size_t count = 0;

	cost_sort(inlined, view->with_callees ? "total" : "self");
	JSON_EACH (function, inlined) {
		char buffer[PARAGRAPH_BYTES];
		struct text name = TEXT_ON(buffer);

		if (rows_samples(view, function) == 0 || (++count > INLINED_LISTED_MAX && !view->shows_all))
			continue;
		if (count == 1)
			page_heading(&view->page, "Inlined functions");
		rows_print_share(view, rows_samples(view, function));
		rows_add_name(&name, view, decode_string(function, "name"));
		fprintf(view->page.stream, "  %s\n", buffer);
	}
	json_decref(inlined);
	if (count > INLINED_LISTED_MAX && !view->shows_all)
		fprintf(view->page.stream, "%*s  and %zu more\n", SHARE_COLUMNS, "", count - INLINED_LISTED_MAX);
}

/* Returns false for a cold function, and for a wrapper whose only warm line calls another inlined function. */
static bool is_worth_showing(const struct view *view, const json_t *block)
{
	json_int_t least = MAX(rows_samples(view, view->annotation) * INLINED_LINE_PERCENT_MIN / 100, 1);
	size_t warm = 0;

	JSON_EACH (line, json_object_get(block, "lines"))
		if (rows_samples(view, line) >= least && (++warm > 1 || !json_object_get(line, "inlined")))
			return true;
	return false;
}

void view_print(FILE *stream, const json_t *annotation, const char *selection, const struct view_options *options)
{
	const json_t *blocks = options->with_source ? json_object_get(annotation, "source") : NULL;
	struct view view = { .page = page_on(stream),
		                 .annotation = annotation,
		                 .with_callees = options->with_callees || decode_integer(annotation, "self") == 0,
		                 .shows_all = options->shows_all };
	struct winsize size = { 0 };
	bool has_source = false;
	size_t inlined_blocks = 0;

	print_head(&view, selection);
	print_hottest(&view, blocks);
	JSON_EACH (block, blocks) {
		if (is_own(block) && has_text(block)) {
			print_block(&view, block);
			has_source = true;
		}
	}
	print_inlined(&view);
	JSON_EACH (block, blocks)
		if (!is_own(block) && has_text(block) &&
		    (view.shows_all || (is_worth_showing(&view, block) && inlined_blocks++ < INLINED_BLOCKS_MAX)))
			print_block(&view, block);
	ioctl(fileno(stream), TIOCGWINSZ, &size);

	int width = size.ws_col - (json_object_get(annotation, "timings_for") ? TIMINGS_COLUMNS : 0);
	bool is_wide = options->side_by_side || width >= SIDE_BY_SIDE_COLUMNS_MIN;

	if (!has_source)
		view_assembly_print(&view, SOURCE_AS_NUMBERS, 0);
	else if (options->with_assembly)
		view_assembly_print(&view, is_wide ? SOURCE_BESIDE : SOURCE_BETWEEN, width);
}
