/* Zones and counters of 100 frames, for tests to write and to vary. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "core/frames/spans.h"

#define SAMPLE_FRAMES 100

static inline struct gpu_totals sample_totals(void)
{
	static struct counter_list list = {
		.at[STATISTIC_COUNT] = { "Shader \"busy\"", "Cores", "", "%", true, true },
	};
	struct gpu_totals totals = {
		.idle = { SAMPLE_FRAMES, 400 * NS_PER_MS, 50 * NS_PER_MS, 90, 12 * NS_PER_MS, 200, 60 * NS_PER_MS,
		          2 * NS_PER_MS },
		.counted_frames = SAMPLE_FRAMES,
		.commands = { .counts = { { 31050, 200, 90000, 100, 700 }, 100 << 20 },
		              .submits = 200,
		              .recording_ns = 120 * NS_PER_MS,
		              .inside_ns = { [COMMAND_DRAW] = 40 * NS_PER_MS, [COMMAND_BIND] = 25 * NS_PER_MS },
		              .slowest_ns = 1500000,
		              .slowest = "vkCmdDrawIndexed" },
		.counter_list = &list,
		.counters = { [STATISTIC_FRAGMENT_INVOCATIONS] = { 3e8, 600 * NS_PER_MS, 100000000, SAMPLE_FRAMES },
		              [STATISTIC_COUNT] = { 62.5 * 3e8, 300 * NS_PER_MS, 0, SAMPLE_FRAMES / 2 } },
	};

	memcpy(list.at, statistic_counters, sizeof(statistic_counters));
	return totals;
}

/* Empty, with room for all. The caller frees it. */
static inline struct zone_table *sample_table(void)
{
	struct zone_table *table = calloc(1, sizeof(*table) + ZONES_MAX * sizeof(struct zone));

	if (!table)
		abort();
	table->frames = SAMPLE_FRAMES;
	table->whole_ns = NS_PER_S;
	return table;
}

static inline struct zone *add_sample_zone(struct zone_table *table, const char *name, uint32_t depth, int64_t total_ms,
                                           int64_t self_ms)
{
	struct zone *zone = &table->zones[table->count++];

	TEXT_COPY_PLAIN(zone->name, name);
	zone->depth = depth;
	zone->calls = zone->frames = SAMPLE_FRAMES;
	zone->total_ns = total_ms * NS_PER_MS;
	zone->self_ns = self_ms * NS_PER_MS;
	zone->max_ns = zone->total_ns / 50;
	return zone;
}

/* "blur" has two parents. */
static inline struct zone_table *sample_gpu_zones(void)
{
	struct zone_table *table = sample_table();

	add_sample_zone(table, "scene", 0, 600, 50);

	struct zone *shadows = add_sample_zone(table, "Shadows", 1, 400, 300);

	shadows->gpu.delay_ns = 25 * NS_PER_MS;
	shadows->gpu.delayed_calls = SAMPLE_FRAMES;
	shadows->gpu.totals = (struct gpu_totals){
		.counted_frames = SAMPLE_FRAMES,
		.commands = { .counts.of[COMMAND_DRAW] = 1200, .recording_ns = 30 * NS_PER_MS },
	};
	add_sample_zone(table, "blur", 2, 100, 100)->kind = ZONE_PASS;
	add_sample_zone(table, "H\u00E4user", 1, 150, 150);
	add_sample_zone(table, "post", 0, 320, 20);
	add_sample_zone(table, "blur", 1, 300, 300)->kind = ZONE_PASS;
	return table;
}

/* "load" runs inside itself. */
static inline struct zone_table *sample_cpu_zones(void)
{
	struct zone_table *table = sample_table();
	struct zone *load = add_sample_zone(table, "load", 0, 200, 120);

	load->cpu.parts.ns[CAUSE_CPU] = load->cpu.running_ns = 50 * NS_PER_MS;
	load->cpu.parts.ns[CAUSE_FILE] = 140 * NS_PER_MS;
	load->cpu.parts.ns[CAUSE_LOCK] = 10 * NS_PER_MS;
	load->cpu.messages = 3;
	load->cpu.allocations = 7;
	load->cpu.allocated_bytes = 7 << 20;
	add_sample_zone(table, "load", 1, 80, 80);
	return table;
}
