#include "core/gpu/gpu_totals.h"

#include <string.h>

#include "base/macros.h"

enum {
	COUNTED_SUBMITS = COMMAND_KIND_COUNT,
	COUNTED_UPLOADS,
};

enum {
	DERIVED_VERTEX_NS,
	DERIVED_FRAGMENT_NS,
	DERIVED_OVERDRAW,
	DERIVED_CLIPPED_SHARE,
};

#define DERIVED(its_name, its_unit, its_description) \
	{ \
		.name = (its_name), .category = "Derived", .description = (its_description), .unit = (its_unit), \
		.is_level = true \
	}

static const struct counter counted[] = {
	[COMMAND_DRAW] = { "draws", "Commands", "Draw commands", .unit = "count" },
	[COMMAND_DISPATCH] = { "dispatches", "Commands", "Compute dispatches and ray traces", .unit = "count" },
	[COMMAND_BIND] = { "binds", "Commands", "Bindings of pipelines, descriptors and buffers", .unit = "count" },
	[COMMAND_TRANSFER] = { "transfers", "Commands", "Copies, blits, resolves, fills and clears", .unit = "count" },
	[COMMAND_BARRIER] = { "barriers", "Commands", "Pipeline barriers", .unit = "count" },
	[COUNTED_SUBMITS] = { "submits", "Commands", "Queue submits", .unit = "count" },
	[COUNTED_UPLOADS] = { "uploaded_bytes", "Commands", "Bytes copied from the host to the GPU", .unit = "bytes" },
};

static const struct counter derived[] = {
	[DERIVED_VERTEX_NS] = DERIVED("vertex_ns", "ns", "GPU time for each run of a vertex shader"),
	[DERIVED_FRAGMENT_NS] = DERIVED("fragment_ns", "ns", "GPU time for each run of a fragment shader"),
	[DERIVED_OVERDRAW] = DERIVED("overdraw", "ratio", "Runs of a fragment shader for each pixel"),
	[DERIVED_CLIPPED_SHARE] = DERIVED("clipped_share", "ratio", "The share of primitives that clipping removed"),
};

_Static_assert(COUNT_OF(counted) + COUNTERS_MAX + COUNT_OF(derived) <= GPU_READINGS_MAX, "every reading has room");

static void gpu_idle_add(struct gpu_idle *sum, const struct gpu_idle *more)
{
	sum->frames += more->frames;
	sum->starved_ns += more->starved_ns;
	sum->queued_ns += more->queued_ns;
	sum->gaps += more->gaps;
	sum->longest_ns = MAX(sum->longest_ns, more->longest_ns);
	sum->batches += more->batches;
	sum->delay_ns += more->delay_ns;
	sum->longest_delay_ns = MAX(sum->longest_delay_ns, more->longest_delay_ns);
}

void command_totals_add(struct command_totals *sum, const struct command_totals *more)
{
	command_counts_add(&sum->counts, &more->counts);
	sum->submits += more->submits;
	sum->recording_ns += more->recording_ns;
	for (int kind = 0; kind < COMMAND_KIND_COUNT; kind++)
		sum->inside_ns[kind] += more->inside_ns[kind];
	if (more->slowest && (!sum->slowest || more->slowest_ns > sum->slowest_ns)) {
		sum->slowest = more->slowest;
		sum->slowest_ns = more->slowest_ns;
	}
}

void gpu_totals_add(struct gpu_totals *sum, const struct gpu_totals *more)
{
	gpu_idle_add(&sum->idle, &more->idle);
	sum->counted_frames += more->counted_frames;
	command_totals_add(&sum->commands, &more->commands);
	if (!more->counter_list)
		return;
	sum->counter_list = more->counter_list;
	for (size_t i = 0; i < COUNTERS_MAX; i++) {
		sum->counters[i].sum += more->counters[i].sum;
		sum->counters[i].gpu_ns += more->counters[i].gpu_ns;
		sum->counters[i].pixels += more->counters[i].pixels;
		sum->counters[i].frames += more->counters[i].frames;
	}
}

/* Adds a reading, unless there is nothing to divide by. */
static struct gpu_reading *read_ratio(struct gpu_reading *next, const struct counter *counter, double amount,
                                      double whole)
{
	if (whole > 0)
		*next++ = (struct gpu_reading){ counter, amount / whole };
	return next;
}

static struct gpu_reading *read_commands(struct gpu_reading *next, const struct gpu_totals *totals)
{
	const struct command_totals *commands = &totals->commands;
	double frames = (double)totals->counted_frames;

	for (int kind = 0; kind < COMMAND_KIND_COUNT; kind++)
		next = read_ratio(next, &counted[kind], (double)commands->counts.of[kind], frames);
	/* A zone's totals have no submits. */
	if (commands->submits)
		next = read_ratio(next, &counted[COUNTED_SUBMITS], (double)commands->submits, frames);
	return read_ratio(next, &counted[COUNTED_UPLOADS], (double)commands->counts.uploaded_bytes, frames);
}

static struct gpu_reading *read_counters(struct gpu_reading *next, const struct gpu_totals *totals)
{
	const struct counter *counters = totals->counter_list->at;
	bool is_read[COUNTERS_MAX] = { 0 };

	for (size_t first = 0; first < COUNTERS_MAX; first++) {
		for (size_t i = first; totals->counters[first].frames && i < COUNTERS_MAX; i++) {
			const struct counter_sum *sum = &totals->counters[i];

			if (is_read[i] || !sum->frames || strcmp(counters[i].category, counters[first].category) != 0)
				continue;
			is_read[i] = true;
			next = read_ratio(next, &counters[i], sum->sum,
			                  counters[i].is_level ? (double)sum->gpu_ns : (double)sum->frames);
		}
	}
	return next;
}

static struct gpu_reading *read_derived(struct gpu_reading *next, const struct counter_sum *sums)
{
	const struct counter_sum *vertices = &sums[STATISTIC_VERTEX_INVOCATIONS];
	const struct counter_sum *fragments = &sums[STATISTIC_FRAGMENT_INVOCATIONS];
	const struct counter_sum *entered = &sums[STATISTIC_CLIPPING_INVOCATIONS];
	const struct counter_sum *left = &sums[STATISTIC_CLIPPED_PRIMITIVES];

	if (vertices->gpu_ns)
		next = read_ratio(next, &derived[DERIVED_VERTEX_NS], (double)vertices->gpu_ns, vertices->sum);
	if (fragments->gpu_ns)
		next = read_ratio(next, &derived[DERIVED_FRAGMENT_NS], (double)fragments->gpu_ns, fragments->sum);
	next = read_ratio(next, &derived[DERIVED_OVERDRAW], fragments->sum, (double)fragments->pixels);
	if (!entered->frames || !left->frames)
		return next;

	/* Clipping can also cut one primitive into several. */
	double in = entered->sum / (double)entered->frames, out = left->sum / (double)left->frames;

	return read_ratio(next, &derived[DERIVED_CLIPPED_SHARE], MAX(in - out, 0), in);
}

size_t gpu_totals_read(const struct gpu_totals *totals, struct gpu_reading readings[GPU_READINGS_MAX])
{
	struct gpu_reading *next = read_commands(readings, totals);

	if (totals->counter_list)
		next = read_derived(read_counters(next, totals), totals->counters);
	return (size_t)(next - readings);
}
