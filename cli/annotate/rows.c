#include "cli/annotate/rows.h"

#include <string.h>

#include "base/units.h"
#include "cli/profile/allocation.h"
#include "cli/text/report_stacks.h"
#include "recording/read/decode.h"

#define WARM_PERCENT 0.5
#define FOLD_ROWS_MIN 4
#define CALLEES_SHOWN_MAX 6

json_int_t rows_samples(const struct view *view, const json_t *row)
{
	return decode_integer(row, view->with_callees ? "total" : "self");
}

static double percent_of(const struct view *view, json_int_t samples)
{
	return samples > 0 ? 100.0 * (double)samples / (double)rows_samples(view, view->annotation) : 0;
}

void rows_print_share(const struct view *view, json_int_t samples)
{
	if (samples > 0)
		fprintf(view->page.stream, "%*.1f%%", SHARE_COLUMNS - 1, percent_of(view, samples));
	else
		page_cell(&view->page, "", SHARE_COLUMNS);
}

void rows_set_colour(const struct view *view, json_int_t samples)
{
	double percent = percent_of(view, samples);
	const char *colour = percent >= 20 ? ";1;31" : percent >= 5 ? ";31" : percent >= 1 ? ";33" : "";

	if (view->page.bold_allowed)
		fprintf(view->page.stream, "\033[0%sm", colour);
}

void rows_set_dim(const struct view *view)
{
	if (view->page.bold_allowed)
		fputs("\033[0;2m", view->page.stream);
}

bool *rows_choose(const struct view *view, const json_t *rows, size_t short_max, size_t context)
{
	size_t count = json_array_size(rows), hottest = 0;
	bool *shown = memory_alloc(count + 1, sizeof(*shown));

	if (view->shows_all || count <= short_max)
		return memset(shown, true, count);
	for (size_t i = 0; i < count; i++)
		if (rows_samples(view, json_array_get(rows, i)) > rows_samples(view, json_array_get(rows, hottest)))
			hottest = i;
	for (size_t i = 0; i < count; i++) {
		const json_t *row = json_array_get(rows, i);
		size_t from = i - MIN(i, context);

		if (i == hottest || percent_of(view, rows_samples(view, row)) >= WARM_PERCENT || decode_integer(row, "waits"))
			memset(shown + from, true, MIN(i + context + 1, count) - from);
	}
	for (size_t from = 0, to; from < count; from = to + 1) {
		to = rows_skip_fold(view, rows, shown, from, &(json_int_t){ 0 });
		if (to - from < FOLD_ROWS_MIN)
			memset(shown + from, true, to - from);
	}
	return shown;
}

size_t rows_skip_fold(const struct view *view, const json_t *rows, const bool *shown, size_t from, json_int_t *samples)
{
	for (; from < json_array_size(rows) && !shown[from]; from++)
		*samples += rows_samples(view, json_array_get(rows, from));
	return from;
}

void rows_add_name(struct text *text, const struct view *view, const char *name)
{
	if (view->shows_all)
		text_add(text, name);
	else
		report_stacks_add_name(text, name);
}

void rows_print_calls(const struct view *view, const json_t *row, const char *margin)
{
	const json_t *callees = view->with_callees ? json_object_get(row, "callees") : NULL;
	size_t count = json_array_size(callees);
	size_t listed = view->shows_all || count <= CALLEES_SHOWN_MAX + 1 ? count : CALLEES_SHOWN_MAX;
	json_int_t rest = 0;

	for (size_t i = 0; i < count; i++) {
		const json_t *callee = json_array_get(callees, i);
		char buffer[PARAGRAPH_BYTES];
		struct text name = TEXT_ON(buffer);

		rows_add_name(&name, view, decode_string(callee, "name"));
		if (i < listed)
			fprintf(view->page.stream, "%s↳ %.1f%% in %s\n", margin, percent_of(view, decode_integer(callee, "total")),
			        buffer);
		else
			rest += decode_integer(callee, "total");
	}
	if (listed < count)
		fprintf(view->page.stream, "%s↳ %.1f%% in %zu others\n", margin, percent_of(view, rest), count - listed);
	if (decode_integer(row, "waits") > 0) {
		char buffer[128];
		struct text waits = TEXT_ON(buffer);

		text_add_duration(&waits, (int64_t)(decode_number(row, "waited_ms") * NS_PER_MS));
		text_add(&waits, " blocked, in ");
		text_add_counted(&waits, decode_integer(row, "waits"), "wait");
		fprintf(view->page.stream, "%s↳ %s\n", margin, buffer);
	}
}
