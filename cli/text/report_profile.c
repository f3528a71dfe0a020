#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/sorted.h"
#include "cli/profile/allocation.h"
#include "cli/text/report_sections.h"
#include "cli/text/report_stacks.h"
#include "recording/read/decode.h"
#include "recording/words.h"

#define SHARE_WIDTH 6
#define FIGURE_WIDTH 8
#define ZONE_FUNCTIONS_SHOWN 3

/* The most rows to show in each table. */
struct row_limits {
	size_t by_self, by_total, threads, locks, zones;
};

static const struct row_limits brief = { 10, 5, 5, 5, 5 }, long_form = { 50, 25, 16, 50, 20 };

static const struct {
	const char *key, *title, *unit;
} rates[] = { { "ipc", "IPC", "" }, { "cache_miss_percent", "cache", "%" }, { "branch_miss_percent", "branch", "%" } };

struct row {
	const json_t *function;
	const json_t *counts; /* The function's own object, or its `slow` member. */
	double rank;
	size_t index;
};

struct table {
	const struct page *page;
	const json_t *functions;
	bool is_slow;
	double samples;
	bool has_rate[COUNT_OF(rates)];
};

static void print_share(const struct page *page, double part, double whole)
{
	fprintf(page->stream, " %*.1f%%", SHARE_WIDTH - 1, whole > 0 ? 100 * part / whole : 0);
}

static void print_figure(const struct page *page, double figure, const char *unit)
{
	if (isnan(figure))
		fprintf(page->stream, " %*s", FIGURE_WIDTH, "-");
	else
		fprintf(page->stream, " %*.2f%s", FIGURE_WIDTH - (int)strlen(unit), figure, unit);
}

/* Adds text such as "blur (game, image.h:12 in mix)". */
static void add_function(struct text *text, const json_t *function)
{
	const char *name = decode_string(function, "name"), *module = decode_string(function, "module");
	const json_t *hottest = json_object_get(function, "hottest");

	report_stacks_add_name(text, name);
	if (report_stacks_names_module(name, module))
		return;
	text_format(text, " (%s%s", module, json_object_get(function, "inlined") ? ", inlined" : "");
	if (hottest)
		text_format(text, ", %s", PHRASE(report_stacks_add_place, hottest));
	if (hottest && strcmp(decode_string(hottest, "function"), name) != 0)
		text_format(text, " in %s", PHRASE(report_stacks_add_name, decode_string(hottest, "function")));
	text_add(text, ")");
}

static double growth_ms(const json_t *slow)
{
	return decode_real(slow, "self_ms") - decode_real(slow, "usual_self_ms");
}

static void print_titles(const struct table *table)
{
	FILE *stream = table->page->stream;

	fprintf(stream, "  %*s %*s", SHARE_WIDTH, "self", SHARE_WIDTH, "total");
	if (table->is_slow)
		fprintf(stream, " %*s %*s", FIGURE_WIDTH, "ms/frame", FIGURE_WIDTH, "usual");
	else
		fprintf(stream, " %*s", FIGURE_WIDTH, "samples");
	for (size_t i = 0; i < COUNT_OF(rates); i++)
		if (table->has_rate[i])
			fprintf(stream, " %*s", FIGURE_WIDTH, rates[i].title);
	fputs("  function (module, hottest line)\n", stream);
}

static void print_row(const struct table *table, const struct row *row)
{
	const struct page *page = table->page;

	fputc(' ', page->stream);
	print_share(page, decode_real(row->counts, "self"), table->samples);
	print_share(page, decode_real(row->counts, "total"), table->samples);
	if (table->is_slow) {
		print_figure(page, decode_real(row->counts, "self_ms"), "");
		print_figure(page, decode_real(row->counts, "usual_self_ms"), "");
	} else {
		fprintf(page->stream, " %*" PRIu64, FIGURE_WIDTH, decode_count(row->counts, "self"));
	}
	for (size_t i = 0; i < COUNT_OF(rates); i++)
		if (table->has_rate[i])
			print_figure(page, decode_real(row->function, rates[i].key), rates[i].unit);
	fprintf(page->stream, "  %s\n", PHRASE(add_function, row->function));
}

static int by_rank(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return a->rank != b->rank ? ORDER_OF(b->rank, a->rank) : ORDER_OF(a->index, b->index);
}

/* Prints the top functions by self time, then other functions by total time. The second list leaves out the runtime's
 * functions, which start every thread. */
static void print_table(const struct table *table, const struct row_limits *limits)
{
	size_t count = json_array_size(table->functions), shown = 0;
	struct row *rows = memory_alloc(count, sizeof(*rows));

	for (size_t i = 0; i < count; i++) {
		const json_t *function = json_array_get(table->functions, i);
		const json_t *counts = table->is_slow ? json_object_get(function, "slow") : function;

		rows[i] = (struct row){ function, counts, (double)decode_count(counts, "self"), i };
	}
	memory_sort(rows, count, sizeof(*rows), by_rank);
	print_titles(table);
	for (; shown < MIN(count, limits->by_self) && rows[shown].rank > 0; shown++)
		print_row(table, &rows[shown]);
	for (size_t i = shown; i < count; i++)
		rows[i].rank = json_object_get(rows[i].function, "runtime") ? 0 : (double)decode_count(rows[i].counts, "total");
	memory_sort(rows + shown, count - shown, sizeof(*rows), by_rank);
	for (size_t i = shown; i < MIN(count, shown + limits->by_total) && rows[i].rank > 0; i++) {
		if (i == shown)
			page_paragraph(table->page, REPORT_INDENT, "Others, by total:");
		print_row(table, &rows[i]);
	}
	free(rows);
}

static size_t count_named(const json_t *threads, const char *name)
{
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(threads); i++)
		count += strcmp(decode_string(json_array_get(threads, i), "name"), name) == 0;
	return count;
}

static void add_threads(struct text *text, const json_t *sampling, size_t most)
{
	const json_t *threads = json_object_get(sampling, "threads");

	for (size_t i = 0; i < MIN(json_array_size(threads), most); i++) {
		const json_t *thread = json_array_get(threads, i);
		const char *name = decode_string(thread, "name");

		text_add(text, i == 0 ? " By thread: " : ", ");
		text_format(text, "%s%s", name, *name ? " " : "");
		if (!*name || count_named(threads, name) > 1)
			text_format(text, "(%" PRIu64 ") ", decode_count(thread, "tid"));
		words_add_share(text, decode_real(thread, "samples") / decode_real(sampling, "samples"));
	}
	if (json_array_size(threads) > most)
		text_format(text, ", and %zu more", json_array_size(threads) - most);
	text_add(text, ".");
}

static void print_heading(const struct page *page, const char *heading, const json_t *report, bool is_first)
{
	const char *selection = decode_string(json_object_get(report, "sampling"), "selection");

	fputs(is_first ? "" : "\n", page->stream);
	page_title(page, FORMATTED("%s in %s", heading, selection));
}

static void print_sampling(const struct page *page, const json_t *sampling, size_t threads)
{
	int64_t period_ns = llround(decode_real(sampling, "period_ms") * (double)NS_PER_MS);

	page_paragraph(page, REPORT_INDENT,
	               FORMATTED("%s, one for each %s that a thread ran, taken by %s.%s",
	                         COUNTED(decode_count(sampling, "samples"), "sample"), DURATION(period_ns),
	                         decode_is(sampling, "sampler", "perf") ? "perf events" : "timers",
	                         PHRASE(add_threads, sampling, threads)));
}

static void print_growth(const struct page *page, const json_t *functions)
{
	const json_t *most = NULL;
	double most_ms = 0;

	for (size_t i = 0; i < json_array_size(functions); i++) {
		double ms = growth_ms(json_object_get(json_array_get(functions, i), "slow"));

		if (ms > most_ms) {
			most = json_array_get(functions, i);
			most_ms = ms;
		}
	}
	if (most)
		page_paragraph(page, REPORT_INDENT,
		               FORMATTED("Against an ordinary frame, %s grew most: by %s a frame.",
		                         PHRASE(report_stacks_add_name, decode_string(most, "name")),
		                         DURATION(llround(most_ms * (double)NS_PER_MS))));
}

static void print_functions(const struct page *page, const struct loaded_run *run, const struct row_limits *limits)
{
	const json_t *sampling = json_object_get(run->report, "sampling");
	const json_t *functions = json_object_get(run->report, "functions");
	const char *no_counters_because = decode_string(sampling, "no_counters_because");
	double slow_samples = decode_real(sampling, "slow_samples");
	struct table table = { page, functions, .samples = decode_real(sampling, "samples") };

	if (json_array_size(functions) == 0) {
		page_paragraph(page, REPORT_INDENT, "No thread was sampled while running.");
		return;
	}
	table.is_slow = slow_samples == table.samples;
	for (size_t i = 0; i < json_array_size(functions); i++)
		for (size_t rate = 0; rate < COUNT_OF(rates); rate++)
			table.has_rate[rate] |= json_object_get(json_array_get(functions, i), rates[rate].key) != NULL;
	print_sampling(page, sampling, limits->threads);
	if (table.is_slow)
		print_growth(page, functions);
	print_table(&table, limits);
	if (*no_counters_because)
		page_paragraph(page, REPORT_INDENT,
		               FORMATTED("No instructions per cycle or miss rates: %s.", no_counters_because));
	if (table.is_slow || slow_samples == 0)
		return;
	page_heading(page, FORMATTED("Functions in the %s alone, from %s",
	                             COUNTED((uint64_t)decode_real(sampling, "slow_frames"), "slow frame"),
	                             COUNTED((uint64_t)slow_samples, "sample")));
	print_growth(page, functions);
	print_table(&(struct table){ page, functions, .is_slow = true, .samples = slow_samples }, limits);
}

static void print_zones(const struct page *page, const json_t *report, size_t most)
{
	struct zone_rows zones;
	bool chosen[ZONES_MAX] = { 0 }, has_begun = false;

	zone_rows_read(&zones, report, true);
	zone_rows_choose(&zones, most, chosen);
	for (size_t i = 0; i < zones.count; i++) {
		const json_t *functions = json_object_get(zones.at[i].entry, "functions");
		struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);

		if (!chosen[i] || json_array_size(functions) == 0)
			continue;
		if (!has_begun)
			page_heading(page, "Functions in the heaviest CPU zones, by self");
		has_begun = true;
		zone_rows_add_path(&text, &zones, i);
		for (size_t j = 0; j < MIN(json_array_size(functions), ZONE_FUNCTIONS_SHOWN); j++) {
			const json_t *function = json_array_get(functions, j);

			text_format(&text, "%s %s %s", j == 0 ? ":" : ",",
			            PHRASE(report_stacks_add_name, decode_string(function, "name")),
			            SHARE(decode_real(function, "self") / decode_real(zones.at[i].entry, "samples")));
		}
		page_cell(page, "", REPORT_INDENT);
		page_wrap(page, 2 * REPORT_INDENT, text.data);
	}
}

static void print_all(const struct page *page, const struct loaded_run *run, const struct row_limits *limits,
                      bool is_first)
{
	print_heading(page, "Functions", run->report, is_first);
	print_functions(page, run, limits);
	report_locks(page, json_object_get(run->report, "locks"), limits->locks);
	if (!run->profile->selection.zone)
		print_zones(page, run->report, limits->zones);
}

void report_profile_sections(const struct page *page, const struct loaded_run *run)
{
	print_all(page, run, &brief, false);
}

void report_profile_print(FILE *stream, const struct loaded_run *run)
{
	struct page page = page_on(stream);

	print_all(&page, run, &long_form, true);
}

static void print_calls(const struct page *page, const char *heading, const json_t *calls, double total)
{
	if (json_array_size(calls) > 0)
		page_heading(page, heading);
	for (size_t i = 0; i < json_array_size(calls); i++) {
		const json_t *call = json_array_get(calls, i);

		fputc(' ', page->stream);
		print_share(page, decode_real(call, "samples"), total);
		fprintf(page->stream, " %*" PRIu64 "  %s\n", FIGURE_WIDTH, decode_count(call, "samples"),
		        PHRASE(report_stacks_add_site, call));
	}
}

void report_profile_print_function(FILE *stream, const struct loaded_run *run)
{
	const json_t *function = json_object_get(run->report, "function");
	struct page page = page_on(stream);
	struct table table = { &page, .samples = decode_real(json_object_get(run->report, "sampling"), "samples") };

	for (size_t rate = 0; rate < COUNT_OF(rates); rate++)
		table.has_rate[rate] = json_object_get(function, rates[rate].key) != NULL;
	print_heading(&page, decode_string(function, "name"), run->report, true);
	print_titles(&table);
	print_row(&table, &(struct row){ .function = function, .counts = function });
	print_calls(&page, "Its callers, with the line of each call, as shares of its total",
	            json_object_get(function, "callers"), decode_real(function, "total"));
	print_calls(&page, "Its callees, with the line of each call, as shares of its total",
	            json_object_get(function, "callees"), decode_real(function, "total"));
}
