#include "cli/profile/tally.h"

#include "cli/profile/filter.h"
#include "cli/profile/memory.h"
#include "cli/profile/sites.h"

static void add_weight(struct weight *sum, const struct weight *more)
{
	for (int part = 0; part < TALLY_PART_COUNT; part++)
		sum->ns[part] += more->ns[part];
	for (int event = 0; event < CPU_EVENT_COUNT; event++)
		sum->events[event] += more->events[event];
}

static void weigh_nodes(struct tally *tally, const struct profile *profile)
{
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample; (sample = samples_next(profile->samples, &cursor));) {
		struct weight *weight = &tally->nodes[sample->stack];

		if (sample->doing != CAUSE_CPU || !filter_takes_setting(profile->filter, sample))
			continue;
		if (sample->frame != 0 && !sample->in_slow_frame)
			weight->ns[TALLY_USUAL] += sample->length_ns;
		if (!filter_takes_frame(profile->filter, sample))
			continue;
		weight->ns[TALLY_SELECTED] += sample->length_ns;
		if (sample->in_slow_frame)
			weight->ns[TALLY_SLOW] += sample->length_ns;
		for (int event = 0; event < CPU_EVENT_COUNT; event++)
			weight->events[event] += sample->events[event];
	}
}

uint32_t tally_owner(const struct profile *profile, uint32_t node)
{
	const struct location *location = profile_locate(profile, node);

	return location->frames[profile->charges_inlined ? 0 : location->count - 1].function;
}

static void weigh_functions(struct tally *tally, const struct profile *profile)
{
	uint32_t *counted_for = memory_take(tally->last_function + 1, sizeof(*counted_for));

	for (uint32_t node = 0; node <= profile->samples->last_node; node++) {
		const struct weight *weight = &tally->nodes[node];
		const struct code_frame *frames[PROFILE_FRAMES_MAX] = { profile_locate(profile, node)->frames };

		if (weight->ns[TALLY_SELECTED] == 0 && weight->ns[TALLY_USUAL] == 0)
			continue;

		size_t count = node == 0 ? 1 : profile_stack(profile, node, frames);

		add_weight(&tally->all, weight);
		add_weight(&tally->functions[tally_owner(profile, node)].self, weight);
		for (size_t i = 0; i < count; i++) {
			struct function_cost *cost = &tally->functions[frames[i]->function];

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

static void find_hottest_lines(struct tally *tally, const struct profile *profile)
{
	struct sites lines = { 0 };
	struct sums sums = { 0 };

	for (uint32_t node = 1; node <= profile->samples->last_node; node++) {
		int64_t ns = tally->nodes[node].ns[TALLY_SELECTED];

		if (ns > 0 && line_of(profile, node)->file)
			sums_add(&sums, tally_owner(profile, node), sites_number(&lines, line_of(profile, node)), ns);
	}
	sums_rank(&sums);
	for (size_t i = sums.count; i-- > 0;)
		tally->functions[sums.at[i].group].hottest = *sites_at(&lines, sums.at[i].item);
	sums_finish(&sums);
	sites_finish(&lines);
}

void tally_init(struct tally *tally, const struct profile *profile)
{
	const struct samples *samples = profile->samples;

	*tally = (struct tally){ .nodes = memory_take(samples->last_node + 1, sizeof(*tally->nodes)) };
	for (size_t i = 0; i < samples->frames_count; i++)
		if (!samples->frames[i].is_slow)
			tally->usual_frames += filter_count_in_setting(profile->filter, &samples->frames[i]);
	for (uint32_t node = 0; node <= samples->last_node; node++)
		profile_locate(profile, node);
	tally->last_function = symbols_last_function(profile->symbols);
	tally->functions = memory_take(tally->last_function + 1, sizeof(*tally->functions));
	for (uint32_t function = 1; function <= tally->last_function; function++)
		tally->functions[function].function = function;
	weigh_nodes(tally, profile);
	weigh_functions(tally, profile);
	find_hottest_lines(tally, profile);
}

void tally_finish(struct tally *tally)
{
	free(tally->nodes);
	free(tally->functions);
}
