#include "core/zones/gpu_zones.h"

#include <stdlib.h>

#include "base/macros.h"
#include "core/blame/detail.h"

struct gpu_zones *gpu_zones_create(bool has_zones, const struct counter_list *counter_list)
{
	struct gpu_zones *zones = calloc(1, sizeof(*zones));

	if (zones) {
		zones->walk.has_zones = has_zones;
		zones->walk.counter_list = counter_list;
		zones->walk.tree = &zones->tree;
	}
	return zones;
}

void gpu_zones_destroy(struct gpu_zones *zones)
{
	if (zones)
		step_store_finish(&zones->store);
	free(zones);
}

static int64_t ran_during_ns(const struct gpu_zones *zones, const struct frame *owner, struct interval span)
{
	int64_t ran_ns = 0;

	for (const struct kept_batch *kept = zones->store.first; kept; kept = kept->next)
		if (frame_holds_batch(owner, kept->batch.number))
			ran_ns += MAX(MIN(kept->batch.end_ns, span.end_ns) - MAX(kept->batch.start_ns, span.start_ns), 0);
	return ran_ns;
}

/* With frames in flight, the game waits for work that it submitted some frames ago. */
static const struct frame *find_awaited(const struct gpu_zones *zones, const struct frame *frame)
{
	const struct frame *awaited = frame;
	int64_t most_ns = ran_during_ns(zones, frame, frame->span);

	for (const struct frame *earlier = zones->frames; earlier < zones->frames + GPU_ZONES_FRAMES_KEPT; earlier++) {
		int64_t ran_ns = ran_during_ns(zones, earlier, frame->span);

		if (ran_ns > most_ns) {
			most_ns = ran_ns;
			awaited = earlier;
		}
	}
	return awaited;
}

void gpu_zones_explain(struct gpu_zones *zones, const struct frame *frame, const struct span_sink *sink,
                       struct slow_frame *slow, struct frame_breakdown *breakdown)
{
	const struct frame *shown = slow->cause == CAUSE_GPU ? find_awaited(zones, frame) : frame;
	struct zone_growth growth;

	step_walk_frame(&zones->walk, &zones->store, shown, sink);

	size_t grown = zone_tree_find_growth(&zones->tree, zones->walk.uses, detail_zone_least_ns(slow), &growth);

	zone_tree_pick(&zones->tree, zones->walk.uses, grown, breakdown);
	if (grown != ZONE_ROOT && slow->cause == CAUSE_GPU)
		detail_add_zone(&growth, frame->number - shown->number, slow);
}

/* A counter that the frame measured is known to be 0 in a zone with no work. */
static void add_counters(const struct step_walk *walk, size_t place, int64_t gpu_ns, uint64_t pixels,
                         struct gpu_totals *totals)
{
	const struct gpu_use *use = &walk->gpu_uses[place];
	uint32_t known = walk->gpu_uses[ZONE_ROOT].measured & ~use->missed;

	for (size_t i = 0; known && i < COUNTERS_MAX; i++) {
		struct counter_sum *sum = &totals->counters[i];

		if (!(known >> i & 1))
			continue;
		totals->counter_list = walk->counter_list;
		sum->sum += use->counters[i];
		sum->gpu_ns += walk->counter_list->at[i].is_level ? use->measured_ns : gpu_ns;
		sum->pixels += pixels;
		sum->frames++;
	}
}

static bool has_counts(const struct command_counts *counts)
{
	uint64_t any = 0;

	for (int kind = 0; kind < COMMAND_KIND_COUNT; kind++)
		any |= counts->of[kind];
	return any != 0;
}

static void add_to_zones(struct gpu_zones *zones)
{
	const struct step_walk *walk = &zones->walk;
	bool is_counted = has_counts(&walk->gpu_uses[ZONE_ROOT].counts);

	for (size_t place = 1; place <= zones->tree.last; place++) {
		const struct gpu_use *use = &walk->gpu_uses[place];
		struct zone *zone = &zones->tree.nodes[place].run;

		if (!walk->uses[place].calls)
			continue;
		zone->gpu.delay_ns += use->delay_ns;
		zone->gpu.delayed_calls += use->delayed_calls;
		zone->gpu.totals.counted_frames += is_counted;
		command_counts_add(&zone->gpu.totals.commands.counts, &use->counts);
		zone->gpu.totals.commands.recording_ns += use->recording_ns;
		add_counters(walk, place, walk->uses[place].total_ns, use->pixels, &zone->gpu.totals);
	}
	zones->tree.dropped += walk->dropped;
}

void gpu_zones_add_frame(struct gpu_zones *zones, const struct frame *frame, const struct span_sink *sink,
                         int64_t gpu_ns, bool is_ordinary, struct gpu_totals *totals)
{
	struct frame *kept = &zones->frames[zones->frames_added++ % GPU_ZONES_FRAMES_KEPT];

	step_walk_frame(&zones->walk, &zones->store, frame, sink);
	if (gpu_ns != ABSENT && zones->walk.is_whole) {
		add_counters(&zones->walk, ZONE_ROOT, gpu_ns, frame->pixels, totals);
		add_to_zones(zones);
		zone_tree_add_frame(&zones->tree, zones->walk.uses, gpu_ns, is_ordinary);
	}
	zone_tree_age(&zones->tree, frame->span.end_ns - frame->span.start_ns);
	if (kept->number)
		step_store_forget(&zones->store, kept->batches_before + kept->batches);
	*kept = *frame;
}
