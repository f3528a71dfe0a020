#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"
#include "cli/model/zone_search.h"
#include "cli/text/report_sections.h"
#include "config/word.h"
#include "recording/read/decode.h"
#include "recording/words.h"
#include "recording/words_gpu.h"

/* Zones summed by name. */
struct groups {
	struct group {
		const char *name;
		double ms, calls;
	} at[ZONES_MAX + 1];
	size_t count;
};

struct zone_view {
	const struct page *page;
	const struct zone_rows *rows;
	const char *name;
	bool is_match[ZONES_MAX];
	/* The matches that are not inside another match. Sums use only these, so that a nested zone counts once. */
	bool is_outermost[ZONES_MAX];
	double total_ms;
};

/* This function and the next return NAN if no matching zone has the figure. */
static double sum_over_matches(const struct zone_view *view, const char *key)
{
	double sum = NAN;

	for (size_t i = 0; i < view->rows->count; i++) {
		double figure = view->is_outermost[i] ? decode_amount(view->rows->at[i].entry, key) : NAN;

		if (!isnan(figure))
			sum = fmax(sum, 0) + figure;
	}
	return sum;
}

static double max_over_matches(const struct zone_view *view, const char *key)
{
	double most = NAN;

	for (size_t i = 0; i < view->rows->count; i++)
		if (view->is_match[i])
			most = fmax(most, decode_amount(view->rows->at[i].entry, key));
	return most;
}

static void print_item(const struct zone_view *view, const char *label, const char *string)
{
	page_item(view->page, REPORT_INDENT, label, REPORT_LABEL_WIDTH, string);
}

static void print_time(const struct zone_view *view, const char *label, double ms)
{
	if (!isnan(ms))
		print_item(view, label, FORMATTED("%s per frame, %s in all", FINE_MS(ms / view->rows->frames), FINE_MS(ms)));
}

static void print_calls(const struct zone_view *view)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);
	double calls = sum_over_matches(view, "calls"), longest_ms = max_over_matches(view, "max_ms");

	if (!(calls > 0))
		return;
	words_add_reading(&text, calls, "count");
	if (!isnan(view->total_ms) && !isnan(longest_ms))
		text_format(&text, "; mean %s, longest %s", FINE_MS(view->total_ms / calls), FINE_MS(longest_ms));
	print_item(view, "Calls", text.data);
}

static void print_waits(const struct zone_view *view)
{
	struct parts waits = { 0 };

	for (size_t i = 0; i < view->rows->count; i++)
		if (view->is_outermost[i])
			decode_parts(json_object_get(view->rows->at[i].entry, "waiting"), &waits);
	if (parts_total_ns(&waits) == 0)
		return;
	print_time(view, "Waiting", ns_to_ms(parts_total_ns(&waits)));
	print_item(view, "Waited for", PHRASE(words_add_parts, &waits));
}

static void print_count(const struct zone_view *view, const char *label, double count, double bytes)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);

	if (isnan(count))
		return;
	words_add_reading(&text, count, "count");
	if (bytes > 0)
		text_format(&text, ", of %s", PHRASE(words_add_reading, bytes, "bytes"));
	print_item(view, label, text.data);
}

static void add_to_group(struct groups *groups, const char *name, double ms, double calls)
{
	size_t at = 0;

	while (at < groups->count && strcmp(groups->at[at].name, name) != 0)
		at++;
	if (at == groups->count)
		groups->at[groups->count++] = (struct group){ .name = name };
	groups->at[at].ms += fmax(ms, 0);
	groups->at[at].calls += fmax(calls, 0);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return a->ms != b->ms ? ORDER_OF(b->ms, a->ms) : strcmp(a->name, b->name);
}

static void print_groups(const struct zone_view *view, const char *heading, struct groups *groups)
{
	FILE *stream = view->page->stream;

	qsort(groups->at, groups->count, sizeof(*groups->at), compare_groups);
	page_heading(view->page, heading);
	fprintf(stream, "%*s%5s  %12s  %12s  %s\n", REPORT_INDENT, "", "share", "ms per frame", "calls in all", "zone");
	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = &groups->at[i];
		double share = view->total_ms > 0 ? group->ms / view->total_ms : 0;

		fprintf(stream, "%*s%5s  %12.3f  %12s  %s\n", REPORT_INDENT, "", SHARE(share), group->ms / view->rows->frames,
		        PHRASE(words_add_reading, group->calls, "count"), group->name);
	}
}

static void print_parents_and_children(const struct zone_view *view)
{
	const struct zone_rows *rows = view->rows;
	struct groups parents = { 0 }, children = { 0 }, selves = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		const struct zone_row *match = &rows->at[i];

		if (!view->is_outermost[i])
			continue;
		add_to_group(&parents, match->parent == NO_PARENT ? "(no parent)" : rows->at[match->parent].name,
		             match->total_ms, decode_amount(match->entry, "calls"));
		for (size_t below = i, end = zone_rows_end(rows, i); below < end; below++) {
			const struct zone_row *row = &rows->at[below];
			double calls = decode_amount(row->entry, "calls");

			add_to_group(&selves, row->name, row->self_ms, calls);
			if (row->parent == i)
				add_to_group(&children, row->name, row->total_ms, calls);
		}
	}
	print_groups(view, "Its time, by parent", &parents);
	if (children.count == 0)
		return;
	print_groups(view, "Its children, with all that they hold", &children);
	print_groups(view, "Its time, by the self time of it and all below it", &selves);
}

/* Rates and shares cannot be summed, so each match gets its own table. */
static void print_counters(const struct zone_view *view, const json_t *report)
{
	for (size_t i = 0; i < view->rows->count; i++)
		if (view->is_outermost[i])
			report_gpu_counters(
				view->page,
				FORMATTED("Counters of %s, per frame in which it ran", PHRASE(zone_rows_add_path, view->rows, i)),
				view->rows->at[i].entry, report);
}

static void find_matches(struct zone_view *view)
{
	for (size_t i = 0, within_until = 0; i < view->rows->count; i++) {
		view->is_match[i] = strcmp(view->rows->at[i].name, view->name) == 0;
		view->is_outermost[i] = view->is_match[i] && i >= within_until;
		if (view->is_outermost[i])
			within_until = zone_rows_end(view->rows, i);
	}
	view->total_ms = sum_over_matches(view, view->rows->is_cpu ? "cpu_ms" : "gpu_ms");
}

static void print_zone(const struct page *page, const struct zone_rows *rows, const char *name, const json_t *report)
{
	struct zone_view view = { .page = page, .rows = rows, .name = name };

	find_matches(&view);
	page_title(page, FORMATTED("%s zone \"%s\"", rows->is_cpu ? "CPU" : "GPU", name));
	print_time(&view, "Total", view.total_ms);
	print_time(&view, "Self", sum_over_matches(&view, "self_ms"));
	print_calls(&view);
	print_time(&view, "Recording", sum_over_matches(&view, "recording_ms"));
	print_time(&view, "Running", sum_over_matches(&view, "running_ms"));
	print_waits(&view);
	print_count(&view, "Messages", sum_over_matches(&view, "messages"), 0);
	print_count(&view, "Allocations", sum_over_matches(&view, "allocations"),
	            sum_over_matches(&view, "allocated_bytes"));
	page_heading(page, "Where it occurs, in ms per frame");
	report_zones_with_paths(page, rows, view.is_match);
	print_parents_and_children(&view);
	print_counters(&view, report);
}

static void explain_no_match(const struct loaded_run *run, const char *typed, const struct zone_rows trees[2])
{
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);

	if (run->summary->leaves_out_zones) {
		text_add(&problem, "zones are summed over the whole run, so name its recording and not a capture");
	} else if (trees[0].count + trees[1].count == 0) {
		text_add(&problem, "this run has no zones; `culprit run -o zones -- GAME` times those of the GPU");
	} else {
		text_add(&problem, "there is no zone ");
		word_cite(&problem, typed);

		size_t length = problem.length;

		zone_search_suggest(&problem, typed, trees, 2);
		if (problem.length == length)
			text_add(&problem, "; --all-zones lists them");
	}
	log_problem("%s", problem.data);
}

bool report_zone_print(FILE *stream, const struct loaded_run *run, const char *typed)
{
	struct zone_rows trees[2];
	struct page page = page_on(stream);
	size_t printed = 0;

	zone_rows_read(&trees[0], run->report, false);
	zone_rows_read(&trees[1], run->report, true);
	for (enum zone_match match = MATCH_NAME; match > MATCH_NONE && printed == 0; match--) {
		for (const struct zone_rows *rows = trees; rows < trees + COUNT_OF(trees); rows++) {
			for (size_t i = 0; i < rows->count; i++) {
				if (zone_search_match(typed, rows->at[i].name) != match || !zone_search_is_first(rows, i))
					continue;
				fputs(printed++ > 0 ? "\n\n" : "", stream);
				print_zone(&page, rows, rows->at[i].name, run->report);
			}
		}
	}
	if (printed == 0)
		explain_no_match(run, typed, trees);
	return printed > 0;
}
