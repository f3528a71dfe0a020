#include "cli/profile/function_times.h"

#include "cli/profile/allocation.h"
#include "cli/profile/call_sites.h"
#include "cli/profile/filter.h"

static void add_weight(struct weight *sum, const struct weight *more)
{
	for (int part = 0; part < TOTALS_PART_COUNT; part++)
		sum->ns[part] += more->ns[part];
	for (int event = 0; event < CPU_EVENT_COUNT; event++)
		sum->events[event] += more->events[event];
}

static void weigh_nodes(struct function_times *totals, const struct profile *profile)
{
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample; (sample = samples_next(profile->samples, &cursor));) {
		struct weight *weight = &totals->nodes[sample->stack];

		if (sample->doing != CAUSE_CPU || !filter_takes_setting(profile->filter, sample))
			continue;
		if (sample->frame != 0 && !sample->in_slow_frame)
			weight->ns[TOTALS_USUAL] += sample->length_ns;
		if (!filter_takes_frame(profile->filter, sample))
			continue;
		weight->ns[TOTALS_SELECTED] += sample->length_ns;
		if (sample->in_slow_frame)
			weight->ns[TOTALS_SLOW] += sample->length_ns;
		for (int event = 0; event < CPU_EVENT_COUNT; event++)
			weight->events[event] += sample->events[event];
	}
}

uint32_t totals_owner(const struct profile *profile, uint32_t node)
{
	const struct location *location = profile_locate(profile, node);

	return location->frames[profile->charges_inlined ? 0 : location->count - 1].function;
}

static void weigh_functions(struct function_times *totals, const struct profile *profile)
{
	uint32_t *counted_for = memory_take(totals->last_function + 1, sizeof(*counted_for));

	for (uint32_t node = 0; node <= profile->samples->last_node; node++) {
		const struct weight *weight = &totals->nodes[node];
		const struct code_frame *frames[PROFILE_FRAMES_MAX] = { profile_locate(profile, node)->frames };

		if (weight->ns[TOTALS_SELECTED] == 0 && weight->ns[TOTALS_USUAL] == 0)
			continue;

		size_t count = node == 0 ? 1 : profile_stack(profile, node, frames);

		add_weight(&totals->all, weight);
		add_weight(&totals->functions[totals_owner(profile, node)].self, weight);
		for (size_t i = 0; i < count; i++) {
			struct function_cost *cost = &totals->functions[frames[i]->function];

			if (counted_for[cost->function] == 0)
				cost->is_library = sites_is_library(profile, frames[i]);
			cost->is_ever_real |= !frames[i]->is_inlined;
			if (counted_for[cost->function] != node + 1)
				add_weight(&cost->total, weight);
			counted_for[cost->function] = node + 1;
		}
	}
	free(counted_for);
}

/* A line of the C++ library's headers would tell less than the line that called it. */
static const struct code_frame *line_of(const struct profile *profile, uint32_t node)
{
	const struct location *location = profile_locate(profile, node);
	size_t at = 0;

	while (!profile->charges_inlined && at + 1 < location->count && sites_is_library(profile, &location->frames[at]))
		at++;
	return &location->frames[at];
}

static void find_hottest_lines(struct function_times *totals, const struct profile *profile)
{
	struct sites lines = { 0 };
	struct sums sums = { 0 };

	for (uint32_t node = 1; node <= profile->samples->last_node; node++) {
		int64_t ns = totals->nodes[node].ns[TOTALS_SELECTED];

		if (ns > 0 && line_of(profile, node)->file)
			sums_add(&sums, totals_owner(profile, node), sites_number(&lines, line_of(profile, node)), ns);
	}
	sums_rank(&sums);
	for (size_t i = sums.count; lines.at && i-- > 0;)
		totals->functions[sums.at[i].group].hottest = lines.at[sums.at[i].item];
	sums_finish(&sums);
	sites_finish(&lines);
}

void function_times_init(struct function_times *totals, const struct profile *profile)
{
	const struct samples *samples = profile->samples;

	*totals = (struct function_times){ .nodes = memory_take(samples->last_node + 1, sizeof(*totals->nodes)) };
	for (size_t i = 0; i < samples->frames_count; i++)
		if (!samples->frames[i].is_slow)
			totals->usual_frames += filter_count_in_setting(profile->filter, &samples->frames[i]);
	for (uint32_t node = 0; node <= samples->last_node; node++)
		profile_locate(profile, node);
	totals->last_function = symbols_last_function(profile->symbols);
	totals->functions = memory_take(totals->last_function + 1, sizeof(*totals->functions));
	for (uint32_t function = 1; function <= totals->last_function; function++)
		totals->functions[function].function = function;
	weigh_nodes(totals, profile);
	weigh_functions(totals, profile);
	find_hottest_lines(totals, profile);
}

void function_times_finish(struct function_times *totals)
{
	free(totals->nodes);
	free(totals->functions);
}
