#include "os/sampler/sampler.h"

#include <stdlib.h>

#include "base/clock.h"
#include "os/sampler/perf.h"
#include "os/sampler/registers.h"

struct sampler {
	struct sampling sampling;
	struct perf_sampler perf;
	struct roster roster;
	uint64_t lost;
};

static void sweep(struct sampler *sampler, struct sink *sink)
{
	struct roster *roster = &sampler->roster;

	roster_sweep(roster, sink->now_ns);
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++) {
		if (thread->has_ended || !thread->was_swept)
			continue;
		if (thread->is_ours)
			perf_release(&sampler->perf, thread);
		else
			perf_update(&sampler->perf, roster, thread, sink);
	}
}

/* NULL, or why it cannot be done. */
static const char *start(struct sampler *sampler, const struct counter_set *counters)
{
	if (!SAMPLER_KNOWS_ARCHITECTURE)
		return "stacks can be sampled only on x86";
	if (!roster_open(&sampler->roster))
		return "the game's threads cannot be listed in /proc";
	return perf_start(&sampler->perf, &sampler->roster, counters, &sampler->sampling);
}

struct sampler *sampler_create_counting(int64_t period_ns, const struct counter_set *counters, const char **problem)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));

	if (!sampler) {
		*problem = "out of memory";
		return NULL;
	}
	sampler->sampling = (struct sampling){ .kind = SAMPLER_PERF, .period_ns = period_ns };
	sampler->roster.tasks.folder = sampler->roster.tasks.memory = -1;
	*problem = start(sampler, counters);
	if (!*problem)
		return sampler;
	sampler_destroy(sampler);
	return NULL;
}

struct sampler *sampler_create(int64_t period_ns, const char **problem)
{
	return sampler_create_counting(period_ns, &processor_counters, problem);
}

void sampler_destroy(struct sampler *sampler)
{
	if (!sampler)
		return;

	struct roster *roster = &sampler->roster;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		perf_release(&sampler->perf, thread);
	roster_close(roster);
	free(sampler);
}

const struct sampling *sampler_describe(const struct sampler *sampler)
{
	return &sampler->sampling;
}

int64_t sampler_drain(struct sampler *sampler, void (*visit)(void *context, const struct snapshot *snapshot),
                      void *context)
{
	struct sink sink = { visit, context, clock_now_ns(), 0 };
	struct roster *roster = &sampler->roster;

	roster_follow(roster, sink.now_ns);

	int64_t within_ns = perf_drain(&sampler->perf, roster, &sink);

	/* Only now, when their last samples have been passed on. */
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->has_ended)
			perf_release(&sampler->perf, thread);
	roster_drop_ended(roster);
	sweep(sampler, &sink);
	sampler->lost += sink.lost;
	return within_ns;
}

uint64_t sampler_take_lost(struct sampler *sampler)
{
	uint64_t lost = sampler->lost;

	sampler->lost = 0;
	return lost;
}
