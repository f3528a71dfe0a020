#include "os/sampler.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "os/sampler/perf.h"
#include "os/sampler/registers.h"
#include "os/sampler/timer.h"

struct sampler {
	struct sampling sampling;
	struct perf_sampler perf;
	struct timer_sampler timers;
	struct roster roster;
	uint64_t lost;
};

static void release(struct sampler *sampler, struct sampled_thread *thread)
{
	if (sampler->sampling.kind == SAMPLER_PERF)
		perf_release(&sampler->perf, thread);
	else
		timers_release(thread);
}

static void sweep(struct sampler *sampler, struct sink *sink)
{
	struct roster *roster = &sampler->roster;

	roster_sweep(roster, sink->now_ns);
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++) {
		if (thread->has_ended || !thread->was_swept)
			continue;
		if (thread->is_ours)
			release(sampler, thread);
		else if (sampler->sampling.kind == SAMPLER_PERF)
			perf_tend(&sampler->perf, roster, thread, sink);
		else
			timers_tend(&sampler->timers, roster, thread, sink);
	}
}

static bool start(struct sampler *sampler, bool allows_perf, bool allows_timer, const struct counter_set *counters)
{
	struct sampling *sampling = &sampler->sampling;
	const char *no_perf = "", *no_timer = "";

	if (!SAMPLER_KNOWS_ARCHITECTURE) {
		log_problem("the profile is off: stacks can be sampled only on x86");
		return false;
	}
	if (!roster_open(&sampler->roster)) {
		log_problem("the profile is off: the game's threads cannot be listed in /proc");
		return false;
	}
	sampling->kind = SAMPLER_PERF;
	if (allows_perf && !(no_perf = perf_start(&sampler->perf, &sampler->roster, counters, sampling)))
		return true;
	sampling->kind = SAMPLER_TIMER;
	if (allows_timer && !(no_timer = timers_start(&sampler->timers, sampling)))
		return true;
	log_problem("the profile is off: %s%s%s", no_perf, *no_perf && *no_timer ? ", and " : "", no_timer);
	return false;
}

struct sampler *sampler_create_counting(bool allows_perf, bool allows_timer, int64_t period_ns,
                                        const struct counter_set *counters)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));

	if (!sampler) {
		log_problem("the profile is off: out of memory");
		return NULL;
	}
	sampler->sampling.period_ns = period_ns;
	sampler->roster.tasks.folder = sampler->roster.tasks.memory = -1;
	if (start(sampler, allows_perf, allows_timer, counters))
		return sampler;
	sampler_destroy(sampler);
	return NULL;
}

struct sampler *sampler_create(bool allows_perf, bool allows_timer, int64_t period_ns)
{
	return sampler_create_counting(allows_perf, allows_timer, period_ns, &processor_counters);
}

void sampler_destroy(struct sampler *sampler)
{
	if (!sampler)
		return;

	struct roster *roster = &sampler->roster;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		release(sampler, thread);
	timers_stop(&sampler->timers);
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
	int64_t within_ns = DRAIN_EVERY_NS;

	roster_follow(roster, sink.now_ns);
	if (sampler->sampling.kind == SAMPLER_PERF)
		within_ns = perf_drain(&sampler->perf, roster, &sink);
	else
		timers_drain(&sampler->timers, roster, &sink);
	/* Only now, when their last samples have been passed on. */
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->has_ended)
			release(sampler, thread);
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
