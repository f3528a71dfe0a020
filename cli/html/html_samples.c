#include "cli/html/html_samples.h"

#include <string.h>

#include "base/sorted.h"
#include "base/units.h"
#include "cli/html/call_tree.h"
#include "cli/html/column.h"
#include "cli/html/slices.h"
#include "cli/profile/allocation.h"

/* A row takes some 6 bytes, and four times that with the processor's events. */
#define ROWS_MAX 400000
#define COUNTED_ROWS_MAX 100000
#define THREADS_MAX 100
#define SEGMENTS_MAX 200

struct resolution {
	size_t stretches, single_frames, calls;
};

/* The first resolution whose rows fit is used, or else the last. */
static const struct resolution resolutions[] = {
	{ 1024, 2000, 60000 }, { 128, 1000, 30000 }, { 64, 500, 10000 }, { 32, 200, 4000 }, { 8, 50, 1000 }, { 1, 10, 100 },
};

struct packer {
	const struct profile *profile;
	struct call_tree calls;
	struct slices slices;
	struct sums threads;  /* By tid, the listed threads first. Unlisted threads share the number THREADS_MAX. */
	struct sums contexts; /* By thread's number, and by twice the zone plus 1 for waits. */
	struct sums groups;   /* By slice and context. */
	struct sums rows;     /* By group and call. */
	struct sums events[CPU_EVENT_COUNT]; /* Keyed as `rows`. Empty for an event that was not counted. */
};

static json_t *list_threads(struct packer *packer)
{
	struct samples_cursor cursor = { 0 };
	struct sums running = { 0 };
	json_t *threads = json_array();

	for (const struct placed_sample *sample; (sample = profile_next(packer->profile, &cursor));)
		sums_add(&running, 0, (uint32_t)sample->tid, sample->doing == CAUSE_CPU ? sample->length_ns : 0);
	sums_rank(&running);
	for (size_t i = 0; i < MIN(running.count, THREADS_MAX); i++) {
		int32_t tid = (int32_t)running.at[i].item;

		sums_add(&packer->threads, 0, (uint32_t)tid, 0);
		json_array_append_new(
			threads, json_pack("{si ss}", "tid", tid, "name", samples_thread_name(packer->profile->samples, tid)));
	}
	sums_finish(&running);
	return threads;
}

static json_t *list_segments(const json_t *stretches)
{
	json_t *segments = json_array();

	for (size_t i = json_array_size(stretches); i-- > 0 && json_array_size(segments) < SEGMENTS_MAX;)
		if (strcmp(json_string_value(json_object_get(json_array_get(stretches, i), "kind")), "segment") == 0)
			json_array_insert(segments, 0, json_array_get(stretches, i));
	return segments;
}

static json_t *list_zones(const struct samples *samples)
{
	json_t *zones = json_array();

	for (uint32_t zone = 1; zone <= samples->last_zone; zone++)
		json_array_append_new(zones, json_pack("{sI ss}", "parent", (json_int_t)samples->zones[zone].parent, "name",
		                                       samples->zones[zone].name));
	return zones;
}

static void add_row(struct packer *packer, const struct placed_sample *sample, uint32_t slice, int64_t ns)
{
	size_t thread = sums_add(&packer->threads, 0, (uint32_t)sample->tid, 0);
	size_t context = sums_add(&packer->contexts, (uint32_t)MIN(thread, THREADS_MAX),
	                          2 * sample->zone + (sample->doing != CAUSE_CPU), 0);
	size_t group = sums_add(&packer->groups, slice, (uint32_t)context, 0);
	uint32_t call = call_tree_kept_at(&packer->calls, sample->stack);

	sums_add(&packer->rows, (uint32_t)group, call, ns);
	for (enum cpu_event event = 0; event < CPU_EVENT_COUNT; event++)
		if (packer->profile->samples->sampling.cpu_events & 1U << event)
			sums_add(&packer->events[event], (uint32_t)group, call,
			         sample->doing == CAUSE_CPU ? sample->events[event] : 0);
}

/* A wait may outlast many frames, and each gets its part. */
static void add_wait(struct packer *packer, const struct placed_sample *wait)
{
	const struct slice_piece *pieces = packer->slices.pieces;
	int64_t end_ns = wait->t_ns + wait->length_ns;

	for (size_t i = slices_piece_at(&packer->slices, wait->t_ns);
	     i + 1 < packer->slices.piece_count && pieces[i].from_ns < end_ns; i++) {
		int64_t ns = MIN(end_ns, pieces[i + 1].from_ns) - MAX(wait->t_ns, pieces[i].from_ns);

		if (ns > 0)
			add_row(packer, wait, pieces[i].slice, ns);
	}
}

static bool add_samples(struct packer *packer, size_t rows_max)
{
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample;
	     packer->rows.count <= rows_max && (sample = profile_next(packer->profile, &cursor));)
		if (sample->doing == CAUSE_CPU)
			add_row(packer, sample, slices_of_running(&packer->slices, sample), sample->length_ns);
		else
			add_wait(packer, sample);
	return packer->rows.count <= rows_max;
}

static void drop_rows(struct packer *packer)
{
	slices_finish(&packer->slices);
	sums_finish(&packer->groups);
	sums_finish(&packer->rows);
	for (enum cpu_event event = 0; event < CPU_EVENT_COUNT; event++)
		sums_finish(&packer->events[event]);
}

static void sum_at_best_resolution(struct packer *packer, const json_t *segments)
{
	size_t rows_max = packer->profile->samples->sampling.cpu_events ? COUNTED_ROWS_MAX : ROWS_MAX;

	for (size_t i = 0;; i++) {
		call_tree_keep(&packer->calls, resolutions[i].calls);
		slices_init(&packer->slices, packer->profile, segments, resolutions[i].stretches, resolutions[i].single_frames);
		if (add_samples(packer, i + 1 < COUNT_OF(resolutions) ? rows_max : SIZE_MAX))
			return;
		drop_rows(packer);
	}
}

static json_t *pack_groups(const struct packer *packer)
{
	struct column slice = { 0 }, thread = { 0 }, zone = { 0 }, waits = { 0 };

	for (const struct sum *group = packer->groups.at; group < packer->groups.at + packer->groups.count; group++) {
		const struct sum *context = &packer->contexts.at[group->item];

		column_add(&slice, group->group);
		column_add(&thread, context->group);
		column_add(&zone, context->item >> 1);
		column_add(&waits, context->item & 1);
	}
	return json_pack("{sI so so so so}", "count", (json_int_t)packer->groups.count, "slice", column_finish(&slice),
	                 "thread", column_finish(&thread), "zone", column_finish(&zone), "waits", column_finish(&waits));
}

static int by_group_and_call(const void *first, const void *second)
{
	const struct sum *a = first, *b = second;

	return a->group != b->group ? ORDER_OF(a->group, b->group) : ORDER_OF(a->item, b->item);
}

/* Sorts the rows, so that the steps in the columns of groups and calls are small. */
static json_t *pack_sorted(struct sums *rows, double unit)
{
	struct column column = { 0 };

	memory_sort(rows->at, rows->count, sizeof(*rows->at), by_group_and_call);
	for (size_t i = 0; i < rows->count; i++)
		column_add(&column, (double)rows->at[i].ns / unit);
	return column_finish(&column);
}

/* Sorts the sums, so nothing may be added to them afterwards. */
static json_t *pack_rows(struct packer *packer)
{
	static const char *const names[CPU_EVENT_COUNT] = { "cycles",       "instructions", "cache_references",
		                                                "cache_misses", "branches",     "branch_misses" };
	json_t *events = json_object(), *times = pack_sorted(&packer->rows, NS_PER_US);
	struct column group = { 0 }, call = { 0 };

	for (enum cpu_event event = 0; event < CPU_EVENT_COUNT; event++)
		if (packer->profile->samples->sampling.cpu_events & 1U << event)
			json_object_set_new(events, names[event], pack_sorted(&packer->events[event], 1));
	for (size_t i = 0; i < packer->rows.count; i++) {
		column_add(&group, packer->rows.at[i].group);
		column_add(&call, packer->rows.at[i].item);
	}
	return json_pack("{sI so so so so}", "count", (json_int_t)packer->rows.count, "group", column_finish(&group),
	                 "call", column_finish(&call), "ms", times, "events", events);
}

json_t *html_samples_pack(const struct profile *profile, const json_t *stretches)
{
	const struct sampling *sampling = &profile->samples->sampling;
	struct packer packer = { .profile = profile };
	json_t *threads = list_threads(&packer), *segments = list_segments(stretches);

	call_tree_init(&packer.calls, profile);
	sum_at_best_resolution(&packer, segments);

	json_t *packed =
		json_pack("{sf ss so so so so so so so so}", "period_ms", ns_to_ms(sampling->period_ns), "no_events_because",
	              sampling->no_events_because, "warnings", profile_pack_warnings(profile), "threads", threads,
	              "segments", segments, "zones", list_zones(profile->samples), "calls", call_tree_pack(&packer.calls),
	              "slices", slices_pack(&packer.slices), "groups", pack_groups(&packer), "rows", pack_rows(&packer));

	drop_rows(&packer);
	call_tree_finish(&packer.calls);
	sums_finish(&packer.threads);
	sums_finish(&packer.contexts);
	return packed;
}
