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

struct focus {
	const struct page *page;
	const struct zone_rows *rows;
	const char *name;
	bool is_place[ZONES_MAX];
	/* The places that lie within no other. Sums go over these, so that a zone inside itself counts once. */
	bool is_outermost[ZONES_MAX];
	double total_ms;
};

/* These two are NAN if no place has the figure. */
static double sum_of(const struct focus *focus, const char *key)
{
	double sum = NAN;

	for (size_t i = 0; i < focus->rows->count; i++) {
		double figure = focus->is_outermost[i] ? decode_amount(focus->rows->at[i].entry, key) : NAN;

		if (!isnan(figure))
			sum = fmax(sum, 0) + figure;
	}
	return sum;
}

static double most_of(const struct focus *focus, const char *key)
{
	double most = NAN;

	for (size_t i = 0; i < focus->rows->count; i++)
		if (focus->is_place[i])
			most = fmax(most, decode_amount(focus->rows->at[i].entry, key));
	return most;
}

static void print_item(const struct focus *focus, const char *label, const char *string)
{
	page_item(focus->page, REPORT_INDENT, label, REPORT_LABEL_WIDTH, string);
}

static void print_time(const struct focus *focus, const char *label, double ms)
{
	if (!isnan(ms))
		print_item(focus, label, FORMATTED("%s per frame, %s in all", FINE_MS(ms / focus->rows->frames), FINE_MS(ms)));
}

static void print_calls(const struct focus *focus)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);
	double calls = sum_of(focus, "calls"), longest_ms = most_of(focus, "max_ms");

	if (!(calls > 0))
		return;
	words_add_reading(&text, calls, "count");
	if (!isnan(focus->total_ms) && !isnan(longest_ms))
		text_format(&text, "; mean %s, longest %s", FINE_MS(focus->total_ms / calls), FINE_MS(longest_ms));
	print_item(focus, "Calls", text.data);
}

static void print_waits(const struct focus *focus)
{
	struct parts waits = { 0 };

	for (size_t i = 0; i < focus->rows->count; i++)
		if (focus->is_outermost[i])
			decode_parts(json_object_get(focus->rows->at[i].entry, "waiting"), &waits);
	if (parts_total_ns(&waits) == 0)
		return;
	print_time(focus, "Waiting", ns_to_ms(parts_total_ns(&waits)));
	print_item(focus, "Waited for", PHRASE(words_add_parts, &waits));
}

static void print_count(const struct focus *focus, const char *label, double count, double bytes)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);

	if (isnan(count))
		return;
	words_add_reading(&text, count, "count");
	if (bytes > 0)
		text_format(&text, ", of %s", PHRASE(words_add_reading, bytes, "bytes"));
	print_item(focus, label, text.data);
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

static void print_groups(const struct focus *focus, const char *heading, struct groups *groups)
{
	FILE *stream = focus->page->stream;

	qsort(groups->at, groups->count, sizeof(*groups->at), compare_groups);
	page_heading(focus->page, heading);
	fprintf(stream, "%*s%5s  %12s  %12s  %s\n", REPORT_INDENT, "", "share", "ms per frame", "calls in all", "zone");
	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = &groups->at[i];
		double share = focus->total_ms > 0 ? group->ms / focus->total_ms : 0;

		fprintf(stream, "%*s%5s  %12.3f  %12s  %s\n", REPORT_INDENT, "", SHARE(share), group->ms / focus->rows->frames,
		        PHRASE(words_add_reading, group->calls, "count"), group->name);
	}
}

static void print_relatives(const struct focus *focus)
{
	const struct zone_rows *rows = focus->rows;
	struct groups parents = { 0 }, children = { 0 }, selves = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		const struct zone_row *place = &rows->at[i];

		if (!focus->is_outermost[i])
			continue;
		add_to_group(&parents, place->parent == NO_PARENT ? "(no parent)" : rows->at[place->parent].name,
		             place->total_ms, decode_amount(place->entry, "calls"));
		for (size_t below = i, end = zone_rows_end(rows, i); below < end; below++) {
			const struct zone_row *row = &rows->at[below];
			double calls = decode_amount(row->entry, "calls");

			add_to_group(&selves, row->name, row->self_ms, calls);
			if (row->parent == i)
				add_to_group(&children, row->name, row->total_ms, calls);
		}
	}
	print_groups(focus, "Its time, by parent", &parents);
	if (children.count == 0)
		return;
	print_groups(focus, "Its children, with all that they hold", &children);
	print_groups(focus, "Its time, by the self time of it and all below it", &selves);
}

/* Rates and shares cannot be summed, so each place has its own. */
static void print_counters(const struct focus *focus, const json_t *report)
{
	for (size_t i = 0; i < focus->rows->count; i++)
		if (focus->is_outermost[i])
			report_gpu_counters(
				focus->page,
				FORMATTED("Counters of %s, per frame in which it ran", PHRASE(zone_rows_add_path, focus->rows, i)),
				focus->rows->at[i].entry, report);
}

static void find_places(struct focus *focus)
{
	for (size_t i = 0, within_until = 0; i < focus->rows->count; i++) {
		focus->is_place[i] = strcmp(focus->rows->at[i].name, focus->name) == 0;
		focus->is_outermost[i] = focus->is_place[i] && i >= within_until;
		if (focus->is_outermost[i])
			within_until = zone_rows_end(focus->rows, i);
	}
	focus->total_ms = sum_of(focus, focus->rows->is_cpu ? "cpu_ms" : "gpu_ms");
}

static void print_zone(const struct page *page, const struct zone_rows *rows, const char *name, const json_t *report)
{
	struct focus focus = { .page = page, .rows = rows, .name = name };

	find_places(&focus);
	page_title(page, FORMATTED("%s zone \"%s\"", rows->is_cpu ? "CPU" : "GPU", name));
	print_time(&focus, "Total", focus.total_ms);
	print_time(&focus, "Self", sum_of(&focus, "self_ms"));
	print_calls(&focus);
	print_time(&focus, "Recording", sum_of(&focus, "recording_ms"));
	print_time(&focus, "Running", sum_of(&focus, "running_ms"));
	print_waits(&focus);
	print_count(&focus, "Messages", sum_of(&focus, "messages"), 0);
	print_count(&focus, "Allocations", sum_of(&focus, "allocations"), sum_of(&focus, "allocated_bytes"));
	page_heading(page, "Where it occurs, in ms per frame");
	report_zones_with_paths(page, rows, focus.is_place);
	print_relatives(&focus);
	print_counters(&focus, report);
}

static void explain_absence(const struct loaded_run *run, const char *typed, const struct zone_rows trees[2])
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
		explain_absence(run, typed, trees);
	return printed > 0;
}
