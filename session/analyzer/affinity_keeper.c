#include "session/analyzer/affinity_keeper.h"

#include <string.h>

#include "base/log.h"

/* New threads inherit their affinity. The periodic check is for threads that set their own. */
#define AGAIN_EVERY_NS (500 * NS_PER_MS)
#define PASSES_MAX 8

static void place(struct affinity_keeper *keeper, struct text *report)
{
	const struct text empty = *report;
	bool changed = true;

	for (int pass = 0; changed && pass < PASSES_MAX; pass++) {
		cpu_set_t given = affinities_survey(&keeper->affinities);

		*report = empty;

		cpu_set_t kept = cpu_affinity_choose(&keeper->topology, &given, keeper->in_force, report);

		keeper->taken_away = CPU_COUNT(&given) - CPU_COUNT(&kept);
		changed = affinities_narrow(&keeper->affinities, &kept);
	}
	if (keeper->affinities.has_disjoint_mask)
		text_add(report, " Threads that the game pinned to other processors stay there.");
	if (keeper->affinities.error) {
		text_add(report, " Some threads could not be placed.");
		LOG_ONCE("one_per_core and cache_die cannot place some threads: %s", strerror(keeper->affinities.error));
	}
	keeper->has_something_to_undo = affinities_age(&keeper->affinities);
}

/* An A/B run alternates between two reports, and each is written only once. */
static void write_if_new(struct affinity_keeper *keeper, struct writer *writer, const struct placement_event *event,
                         bool alternates)
{
	if (strcmp(event->text, keeper->last.text) == 0 ||
	    (alternates && strcmp(event->text, keeper->before_last.text) == 0))
		return;
	keeper->before_last = keeper->last;
	keeper->last = *event;
	writer_add(writer, EVENT_PLACEMENT, event, sizeof(*event));
}

static bool is_side_b(const struct config *config)
{
	return config->one_per_core.is_ab ? config->one_per_core.on : config->cache_die.on;
}

void affinity_keeper_update(struct affinity_keeper *keeper, struct writer *writer, const struct config *config,
                            int64_t t_ns)
{
	bool is_wanted = config->one_per_core.on || config->cache_die.on;
	bool is_new =
		config->one_per_core.on != keeper->in_force.one_per_core || config->cache_die.on != keeper->in_force.cache_die;

	if (!is_new && (!(is_wanted || keeper->has_something_to_undo) || t_ns - keeper->placed_t_ns < AGAIN_EVERY_NS))
		return;

	bool alternates = config->one_per_core.is_ab || config->cache_die.is_ab;
	struct placement_event event = { .t_ns = t_ns };
	struct text report = TEXT_ON(event.text);

	keeper->in_force = (struct cpu_affinity_options){ config->one_per_core.on, config->cache_die.on };
	keeper->placed_t_ns = t_ns;
	if (alternates)
		text_format(&report, "On side %c: ", is_side_b(config) ? 'B' : 'A');
	if (!keeper->has_topology)
		topology_read(&keeper->topology, writer->shared->sensors_root);
	keeper->has_topology = true;
	place(keeper, &report);
	if (!is_wanted)
		text_add(&report, "one_per_core and cache_die are off, so each thread has the processors that it had chosen.");
	write_if_new(keeper, writer, &event, alternates);
}
