#include "recording/events/encode_members.h"

#include <string.h>

#include "recording/events/emit.h"
#include "recording/words.h"
#include "recording/words_gpu.h"

static void add_mark_fields(struct text *json, const struct work_mark *mark)
{
	if (mark->ns > 0)
		emit_ms(json, "ms", mark->ns);
	if (mark->count > 0)
		emit_count(json, "count", mark->count);
	if (mark->bytes > 0)
		emit_count(json, "bytes", mark->bytes);
	if (mark->longest_ns > 0)
		emit_ms(json, "longest_ms", mark->longest_ns);
}

static void add_game_marks(struct text *json, const struct work *work)
{
	emit_open(json, "marks", '[');
	for (size_t i = 0; i < work->game_mark_count; i++) {
		emit_open(json, NULL, '{');
		emit_string(json, "name", work->game_marks[i].name);
		add_mark_fields(json, &work->game_marks[i].mark);
		emit_close(json, '}');
	}
	emit_close(json, ']');
}

static void add_threads(struct text *json, const struct work *work)
{
	emit_open(json, "threads", '[');
	for (size_t i = 0; i < work->thread_count; i++) {
		const struct work_thread *thread = &work->threads[i];

		emit_open(json, NULL, '{');
		emit_string(json, "name", thread->name);
		if (thread->tid > 0)
			emit_count(json, "tid", thread->tid);
		emit_ms(json, "running_ms", thread->running_ns);
		emit_real(json, "share", thread_share(work, thread), 3);
		emit_close(json, '}');
	}
	emit_close(json, ']');
}

void encode_work(struct text *json, const struct work *work)
{
	if (!work_has_marks(work) && work->thread_count == 0)
		return;
	emit_open(json, "work", '{');
	for (enum work_kind kind = 0; kind < WORK_KIND_COUNT; kind++) {
		if (mark_is_empty(&work->marks[kind]))
			continue;
		emit_open(json, work_kind_name(kind), '{');
		add_mark_fields(json, &work->marks[kind]);
		emit_close(json, '}');
	}
	if (work->game_mark_count > 0)
		add_game_marks(json, work);
	if (work->span_ns > 0)
		emit_ms(json, "span_ms", work->span_ns);
	if (work->thread_count > 0)
		add_threads(json, work);
	emit_close(json, '}');
}

static void add_sensors(struct text *json, const struct sensor_totals *totals)
{
	bool is_open = false;

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		if (sensor == SENSOR_GPU_THROTTLE || !totals->sums[sensor].known_ns)
			continue;
		if (!is_open)
			emit_open(json, "sensors", '{');
		is_open = true;
		emit_open(json, sensor_kinds[sensor].name, '{');
		emit_real(json, "mean", sensor_totals_mean(totals, sensor), 3);
		emit_real(json, "peak", totals->sums[sensor].peak, 3);
		emit_real(json, "seconds", ns_to_s(totals->sums[sensor].known_ns), 3);
		emit_close(json, '}');
	}
	if (is_open)
		emit_close(json, '}');
}

void encode_sensors(struct text *json, const struct sensor_totals *totals)
{
	add_sensors(json, totals);
	if (!totals->sums[SENSOR_GPU_THROTTLE].known_ns)
		return;
	emit_open(json, "throttling", '{');
	emit_real(json, "watched_s", ns_to_s(totals->sums[SENSOR_GPU_THROTTLE].known_ns), 3);
	emit_real(json, "throttled_s", ns_to_s(totals->throttled_ns), 3);
	emit_open(json, "reasons", '{');
	for (unsigned i = 0; i < THROTTLE_REASONS; i++)
		if (totals->reason_ns[i])
			emit_real(json, throttle_name(1u << i), ns_to_s(totals->reason_ns[i]), 3);
	emit_close(json, '}');
	emit_close(json, '}');
}

/* A mean may be far below a microsecond. */
static void add_mean_ms(struct text *json, const char *key, int64_t total_ns, uint64_t count)
{
	if (count > 0 && total_ns >= 0)
		emit_real(json, key, ns_to_ms(total_ns) / (double)count, 6);
}

static void add_counters(struct text *json, const struct gpu_totals *totals)
{
	struct gpu_reading readings[GPU_READINGS_MAX];
	size_t count = gpu_totals_read(totals, readings);

	if (count == 0)
		return;
	emit_open(json, "counters", '{');
	for (size_t i = 0; i < count; i++)
		emit_figure(json, readings[i].counter->name, readings[i].value);
	emit_close(json, '}');
}

static void add_recording(struct text *json, const struct command_totals *commands, uint64_t frames)
{
	static const char *const kinds[COMMAND_KIND_COUNT] = {
		[COMMAND_DRAW] = "draws",         [COMMAND_DISPATCH] = "dispatches", [COMMAND_BIND] = "binds",
		[COMMAND_TRANSFER] = "transfers", [COMMAND_BARRIER] = "barriers",
	};

	if (frames == 0 || (commands->recording_ns <= 0 && !commands->slowest))
		return;
	emit_open(json, "recording", '{');
	if (commands->recording_ns > 0)
		add_mean_ms(json, "ms", commands->recording_ns, frames);
	if (commands->slowest) {
		emit_open(json, "inside", '{');
		for (int kind = 0; kind < COMMAND_KIND_COUNT; kind++)
			if (commands->inside_ns[kind] > 0)
				add_mean_ms(json, kinds[kind], commands->inside_ns[kind], frames);
		emit_close(json, '}');
		emit_string(json, "slowest", commands->slowest);
		add_mean_ms(json, "slowest_ms", commands->slowest_ns, 1);
	}
	emit_close(json, '}');
}

static void add_idle(struct text *json, const struct gpu_idle *idle)
{
	if (idle->frames == 0)
		return;
	emit_open(json, "gpu_idle", '{');
	emit_count(json, "frames", idle->frames);
	emit_ms(json, "starved_ms", idle->starved_ns);
	emit_ms(json, "queued_ms", idle->queued_ns);
	emit_count(json, "gaps", idle->gaps);
	emit_ms(json, "longest_ms", idle->longest_ns);
	add_mean_ms(json, "start_delay_ms", idle->delay_ns, idle->batches);
	if (idle->batches > 0)
		emit_ms(json, "longest_start_delay_ms", idle->longest_delay_ns);
	emit_close(json, '}');
}

void encode_gpu_totals(struct text *json, const struct gpu_totals *totals)
{
	add_counters(json, totals);
	add_recording(json, &totals->commands, totals->counted_frames);
	add_idle(json, &totals->idle);
}

/* Returns 0 for a counter that is derived from other counters. */
static uint64_t frames_measured(const struct gpu_totals *totals, const struct counter *counter)
{
	for (size_t i = 0; totals->counter_list && i < COUNTERS_MAX; i++)
		if (totals->counters[i].frames > 0 && totals->counter_list->at[i].name == counter->name)
			return totals->counters[i].frames;
	return strcmp(counter->category, "Commands") == 0 ? totals->counted_frames : 0;
}

void encode_counter_info(struct text *json, const struct gpu_totals *totals)
{
	struct gpu_reading readings[GPU_READINGS_MAX];
	size_t count = gpu_totals_read(totals, readings);

	if (count == 0)
		return;
	emit_open(json, "counter_info", '{');
	for (size_t i = 0; i < count; i++) {
		const struct counter *counter = readings[i].counter;
		uint64_t frames = frames_measured(totals, counter);

		emit_open(json, counter->name, '{');
		emit_string(json, "category", counter->category);
		emit_string(json, "unit", counter->unit);
		emit_truth(json, "takes_turns", counter->takes_turns);
		if (frames > 0)
			emit_count(json, "frames", frames);
		emit_close(json, '}');
	}
	emit_close(json, '}');
}

/* The names from the outermost zone down to the current zone, during a depth-first walk of the tree. */
struct path {
	const char *names[ZONE_DEPTH_MAX];
	uint32_t length;
};

static void add_path(struct text *json, struct path *path, const char *name, uint32_t depth)
{
	path->length = MIN(MIN(depth, path->length), ZONE_DEPTH_MAX - 1);
	path->names[path->length++] = *name ? name : "(unnamed)";
	emit_open(json, "path", '[');
	for (uint32_t i = 0; i < path->length; i++)
		emit_string(json, NULL, path->names[i]);
	emit_close(json, ']');
}

void encode_frame_zones(struct text *json, const struct frame_breakdown *breakdown)
{
	struct path path = { 0 };

	if (breakdown->zone_count == 0)
		return;
	emit_open(json, "zones", '[');
	for (size_t i = 0; i < breakdown->zone_count; i++) {
		const struct frame_zone *zone = &breakdown->zones[i];

		emit_open(json, NULL, '{');
		add_path(json, &path, zone->name, zone->depth);
		emit_count(json, "calls", zone->calls);
		emit_ms(json, "gpu_ms", zone->total_ns);
		emit_ms(json, "self_ms", zone->self_ns);
		emit_ms(json, "usual_ms", zone->usual_ns);
		emit_close(json, '}');
	}
	emit_close(json, ']');
}

static void add_gpu_figures(struct text *json, const struct zone *zone)
{
	emit_string(json, "kind", zone->kind == ZONE_PASS ? "pass" : "label");
	if (zone->gpu.totals.commands.recording_ns > 0)
		emit_ms(json, "recording_ms", zone->gpu.totals.commands.recording_ns);
	add_mean_ms(json, "delay_ms", zone->gpu.delay_ns, zone->gpu.delayed_calls);
	add_counters(json, &zone->gpu.totals);
}

static void add_cpu_figures(struct text *json, const struct zone *zone)
{
	struct parts waiting = zone_waits(zone);

	if (zone->cpu.running_ns > 0 || parts_total_ns(&zone->cpu.parts) > 0)
		emit_ms(json, "running_ms", zone->cpu.running_ns);
	emit_parts(json, "waiting", &waiting);
	emit_count(json, "messages", zone->cpu.messages);
	emit_count(json, "allocations", zone->cpu.allocations);
	emit_count(json, "allocated_bytes", zone->cpu.allocated_bytes);
}

static void add_zone(struct text *json, const struct zone *zone, struct path *path, int64_t whole_ns, bool is_cpu)
{
	emit_open(json, NULL, '{');
	add_path(json, path, zone->name, zone->depth);
	emit_count(json, "calls", zone->calls);
	emit_count(json, "frames", zone->frames);
	emit_ms(json, is_cpu ? "cpu_ms" : "gpu_ms", zone->total_ns);
	emit_ms(json, "self_ms", zone->self_ns);
	add_mean_ms(json, "mean_ms", zone->total_ns, zone->calls);
	/* A zone that never closed has time, but no whole call. */
	if (zone->max_ns > 0 || zone->total_ns == 0)
		emit_ms(json, "max_ms", zone->max_ns);
	if (whole_ns > 0 && zone->total_ns >= 0)
		emit_real(json, "share", share_of(zone->total_ns, whole_ns), 4);
	if (is_cpu)
		add_cpu_figures(json, zone);
	else
		add_gpu_figures(json, zone);
	emit_close(json, '}');
}

static size_t count_heavier(const struct zone_table *table, size_t at)
{
	size_t heavier = 0;

	for (size_t i = 0; i < table->count; i++)
		heavier += table->zones[i].total_ns + (i < at) > table->zones[at].total_ns;
	return heavier;
}

/* Adds the `most` longest zones, except any whose ancestors are not among them. Returns the number added. */
static size_t add_heaviest(struct text *json, const struct zone_table *table, bool is_cpu, size_t most)
{
	int64_t wholes_ns[ZONE_DEPTH_MAX + 1] = { table->whole_ns };
	struct path path = { 0 };
	bool has_parent[ZONE_DEPTH_MAX + 1] = { true };
	size_t added = 0;

	for (size_t i = 0; i < table->count && !json->cut; i++) {
		const struct zone *zone = &table->zones[i];
		uint32_t depth = MIN(zone->depth, ZONE_DEPTH_MAX - 1);

		has_parent[depth + 1] = has_parent[depth] && (most == table->count || count_heavier(table, i) < most);
		if (!has_parent[depth + 1])
			continue;
		add_zone(json, zone, &path, wholes_ns[depth], is_cpu);
		wholes_ns[depth + 1] = zone->total_ns;
		added++;
	}
	return added;
}

void encode_zone_table(struct text *json, const struct zone_table *table, bool is_cpu, size_t length_max)
{
	emit_count(json, is_cpu ? "cpu_zone_frames" : "zone_frames", table->frames);
	emit_count(json, is_cpu ? "cpu_zones_dropped" : "zones_dropped", table->dropped);

	const struct text before = *json;

	for (size_t most = table->count;; most = most * 3 / 4) {
		emit_open(json, is_cpu ? "cpu_zones" : "zones", '[');

		size_t added = add_heaviest(json, table, is_cpu, most);

		emit_close(json, ']');
		if (added < table->count)
			emit_count(json, is_cpu ? "cpu_zones_omitted" : "zones_omitted", table->count - added);
		if (most == 0 || (!json->cut && json->length <= length_max))
			return;
		*json = before;
	}
}
