#include "cli/profile/function_times.h"

#include "cli/profile/allocation.h"
#include "cli/profile/call_sites.h"

static void add_weight(struct weight *sum, const struct weight *more)
{
	for (int part = 0; part < TIMES_PART_COUNT; part++)
		sum->ns[part] += more->ns[part];
	for (int event = 0; event < CPU_EVENT_COUNT; event++)
		sum->events[event] += more->events[event];
}

static void weigh_nodes(struct function_times *times, const struct profile *profile)
{
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample; (sample = samples_next(profile->samples, &cursor));) {
		struct weight *weight = &times->nodes[sample->stack];

		if (sample->doing != CAUSE_CPU || !filter_takes_context(&profile->filter, sample))
			continue;
		if (sample->frame != 0 && !sample->in_slow_frame)
			weight->ns[TIMES_USUAL] += sample->length_ns;
		if (!filter_takes_frame(&profile->filter, sample))
			continue;
		weight->ns[TIMES_SELECTED] += sample->length_ns;
		if (sample->in_slow_frame)
			weight->ns[TIMES_SLOW] += sample->length_ns;
		for (int event = 0; event < CPU_EVENT_COUNT; event++)
			weight->events[event] += sample->events[event];
	}
}

uint32_t function_times_owner(const struct profile *profile, uint32_t node)
{
	const struct location *location = profile_locate(profile, node);

	return location->frames[profile->charges_inlined ? 0 : location->count - 1].function;
}

static void weigh_functions(struct function_times *times, const struct profile *profile)
{
	uint32_t *counted_for = memory_alloc(times->last_function + 1, sizeof(*counted_for));

	for (uint32_t node = 0; node <= profile->samples->last_node; node++) {
		const struct weight *weight = &times->nodes[node];
		const struct code_frame *frames[PROFILE_FRAMES_MAX] = { profile_locate(profile, node)->frames };

		if (weight->ns[TIMES_SELECTED] == 0 && weight->ns[TIMES_USUAL] == 0)
			continue;

		size_t count = node == 0 ? 1 : profile_stack(profile, node, frames);

		add_weight(&times->all, weight);
		add_weight(&times->functions[function_times_owner(profile, node)].self, weight);
		for (size_t i = 0; i < count; i++) {
			struct function_cost *cost = &times->functions[frames[i]->function];

			if (counted_for[cost->function] == 0)
				cost->is_library = call_sites_is_library(profile, frames[i]);
			cost->is_ever_real |= !frames[i]->is_inlined;
			if (counted_for[cost->function] != node + 1)
				add_weight(&cost->total, weight);
			counted_for[cost->function] = node + 1;
		}
	}
	free(counted_for);
}

/* Skips inlined standard library frames, since the game's line that called them is more useful. */
static const struct code_frame *line_of(const struct profile *profile, uint32_t node)
{
	const struct location *location = profile_locate(profile, node);
	size_t at = 0;

	while (!profile->charges_inlined && at + 1 < location->count &&
	       call_sites_is_library(profile, &location->frames[at]))
		at++;
	return &location->frames[at];
}

static void find_hottest_lines(struct function_times *times, const struct profile *profile)
{
	struct call_sites lines = { 0 };
	struct sums sums = { 0 };

	for (uint32_t node = 1; node <= profile->samples->last_node; node++) {
		int64_t ns = times->nodes[node].ns[TIMES_SELECTED];

		if (ns > 0 && line_of(profile, node)->file)
			sums_add(&sums, function_times_owner(profile, node), call_sites_number(&lines, line_of(profile, node)), ns);
	}
	sums_rank(&sums);
	for (size_t i = sums.count; lines.at && i-- > 0;)
		times->functions[sums.at[i].group].hottest = lines.at[sums.at[i].item];
	sums_finish(&sums);
	call_sites_finish(&lines);
}

void function_times_init(struct function_times *times, const struct profile *profile)
{
	const struct samples *samples = profile->samples;

	*times = (struct function_times){ .nodes = memory_alloc(samples->last_node + 1, sizeof(*times->nodes)) };
	for (size_t i = 0; i < samples->frames_count; i++)
		if (!samples->frames[i].is_slow)
			times->usual_frames += filter_count_in_context(&profile->filter, &samples->frames[i]);
	for (uint32_t node = 0; node <= samples->last_node; node++)
		profile_locate(profile, node);
	times->last_function = symbols_last_function(profile->symbols);
	times->functions = memory_alloc(times->last_function + 1, sizeof(*times->functions));
	for (uint32_t function = 1; function <= times->last_function; function++)
		times->functions[function].function = function;
	weigh_nodes(times, profile);
	weigh_functions(times, profile);
	find_hottest_lines(times, profile);
}

void function_times_finish(struct function_times *times)
{
	free(times->nodes);
	free(times->functions);
}
