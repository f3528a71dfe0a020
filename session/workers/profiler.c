#include "session/workers/profiler.h"

#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "os/sampler/registers.h"
#include "os/sampler/sampler.h"
#include "os/unwind/unwinder.h"

#define DRAIN_INTERVAL_NS (50 * NS_PER_MS)

static void queue_sample(void *context, const struct snapshot *snapshot)
{
	struct profiler *profiler = context;
	struct sample *sample = ring_claim(&profiler->samples);

	if (!sample)
		return;
	*sample = snapshot->sample;
	sample->stack = unwinder_unwind(profiler->unwinder, snapshot);
	ring_publish(&profiler->samples);
}

/* Returns the time at which the next drain is due. */
static int64_t drain(struct profiler *profiler)
{
	int64_t began_ns = clock_now_ns(), within_ns = DRAIN_INTERVAL_NS;

	if (profiler->sampler) {
		within_ns = sampler_drain(profiler->sampler, queue_sample, profiler);
		profiler->lost += sampler_take_lost(profiler->sampler);
	}
	for (const struct profiler_offer *offer; (offer = ring_peek(&profiler->offers)); ring_release(&profiler->offers))
		queue_sample(profiler, &offer->snapshot);
	profiler->done_until_ns = began_ns;
	return began_ns + MIN(within_ns, DRAIN_INTERVAL_NS);
}

static bool prepare_unwinder(struct profiler *profiler)
{
	if (!SAMPLER_KNOWS_ARCHITECTURE) {
		log_problem("the profile is off: stacks can be unwound only on x86");
		return false;
	}
	if (!profiler->stacks)
		profiler->stacks = stacks_create(profiler->table, STACK_NODES_MAX);
	if (profiler->stacks && !profiler->unwinder)
		profiler->unwinder = unwinder_create(profiler->stacks);
	if (!profiler->unwinder)
		log_problem("the profile is off: out of memory");
	return profiler->unwinder;
}

/* The stacks of blocked threads come from the thread watch, and need no sampler. */
static struct sampling start_sampling(struct profiler *profiler, int64_t period_ns)
{
	const char *problem;

	profiler->sampler = sampler_create(period_ns, &problem);
	if (profiler->sampler)
		return *sampler_describe(profiler->sampler);
	log_problem("the profile has only waits, and no running code: %s", problem);
	return (struct sampling){ .kind = SAMPLER_NONE, .period_ns = period_ns };
}

static void change_period(struct profiler *profiler, uint32_t wanted)
{
	struct profiler_status now = { 0 };

	sampler_destroy(profiler->sampler);
	profiler->sampler = NULL;
	if (wanted && prepare_unwinder(profiler)) {
		profiler->done_until_ns = clock_now_ns();
		now = (struct profiler_status){ true, start_sampling(profiler, wanted) };
	} else {
		profiler->done_until_ns = INT64_MAX;
		unwinder_destroy(profiler->unwinder);
		profiler->unwinder = NULL;
	}
	ring_push(&profiler->statuses, &now);
}

static void run_profiler(void *context)
{
	struct profiler *profiler = context;

	thread_own_descriptors();
	/* This thread gets its fair share of the processor, but never preempts a game thread when it wakes. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	for (uint32_t followed = 0;;) {
		uint32_t sequence = eventcount_sequence(&profiler->wakeup), wanted = profiler->wanted_period_ns;
		int64_t due_ns = profiler->unwinder ? drain(profiler) : EVENTCOUNT_FOREVER;

		if (profiler->threads->must_end)
			break;
		if (wanted == followed) {
			eventcount_wait(&profiler->wakeup, sequence, due_ns);
			continue;
		}
		/* Discard the offers that arrived just as sampling stopped. */
		while (!profiler->unwinder && ring_peek(&profiler->offers))
			ring_release(&profiler->offers);
		change_period(profiler, wanted);
		followed = wanted;
	}
	change_period(profiler, 0);
}

static bool is_on(struct profiler *profiler)
{
	for (struct profiler_status newer; ring_pop(&profiler->statuses, &newer);)
		profiler->status = newer;
	return profiler->status.is_on;
}

void profiler_init(struct profiler *profiler, struct thread_group *threads, struct stack_table *table)
{
	profiler->threads = threads;
	profiler->table = table;
	profiler->done_until_ns = INT64_MAX;
}

void profiler_finish(struct profiler *profiler)
{
	stacks_destroy(profiler->stacks);
}

void profiler_apply(struct profiler *profiler, const struct config *config)
{
	uint32_t wanted = config->profile ? (uint32_t)((double)NS_PER_S / config->profile_hz) : 0;

	if (wanted && config->sampler == SAMPLER_OPTION_TIMER)
		LOG_ONCE("sampler = timer is ignored, since timers can crash a game: the profile uses perf events");
	if (wanted == profiler->wanted_period_ns)
		return;
	/* Drain the ring of statuses, so that the thread's answer fits. */
	is_on(profiler);
	profiler->wanted_period_ns = wanted;
	if (!profiler->started) {
		RING_INIT_ON(&profiler->offers, profiler->offer_storage);
		RING_INIT_ON(&profiler->samples, profiler->sample_storage);
		RING_INIT_ON(&profiler->statuses, profiler->status_storage);
		profiler->started = thread_start(profiler->threads, "culprit-sampler", run_profiler, profiler, "the profile");
	}
	eventcount_notify(&profiler->wakeup);
}

bool profiler_sampling(struct profiler *profiler, struct sampling *sampling)
{
	if (is_on(profiler))
		*sampling = profiler->status.sampling;
	return profiler->status.is_on;
}

void profiler_offer(struct profiler *profiler, const struct snapshot *snapshot)
{
	struct profiler_offer *offer = is_on(profiler) ? ring_claim(&profiler->offers) : NULL;

	if (!offer)
		return;
	offer->snapshot = *snapshot;
	offer->snapshot.stack_bytes = MIN(snapshot->stack_bytes, sizeof(offer->stack));
	offer->snapshot.stack = offer->stack;
	if (snapshot->stack_bytes)
		memcpy(offer->stack, snapshot->stack, offer->snapshot.stack_bytes);
	ring_publish(&profiler->offers);
	if (++profiler->offers_since_flush >= COUNT_OF(profiler->offer_storage) / 2)
		profiler_flush(profiler);
}

bool profiler_take(struct profiler *profiler, struct sample *sample)
{
	return ring_pop(&profiler->samples, sample);
}

void profiler_flush(struct profiler *profiler)
{
	profiler->offers_since_flush = 0;
	if (is_on(profiler))
		eventcount_notify(&profiler->wakeup);
}

uint64_t profiler_take_lost(struct profiler *profiler)
{
	return (uint64_t)atomic_exchange(&profiler->lost, 0) + ring_take_dropped(&profiler->samples) +
	       ring_take_dropped(&profiler->offers);
}
