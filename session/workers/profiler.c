#include "session/workers/profiler.h"

#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/thread.h"
#include "os/sampler/registers.h"
#include "os/sampler/sampler.h"
#include "os/unwind/unwinder.h"

#define DRAIN_INTERVAL_NS (50 * NS_PER_MS)

struct offer {
	struct snapshot snapshot;
	unsigned char stack[SNAPSHOT_STACK_BYTES];
};

struct status {
	bool is_on;
	struct sampling sampling;
};

static struct offer offer_storage[64];
static struct sample sample_storage[8192];
static struct status status_storage[8];
static struct ring offers, samples, statuses;
static struct stack_table table;
static struct eventcount wakeup;
static _Atomic uint32_t wish; /* The period in ns that the options ask for; 0 is off. */
static _Atomic uint32_t lost;
static _Atomic int64_t done_until_ns = INT64_MAX;

/* The analyzer's. */
static struct status status;
static uint32_t offers_since_hurry;

/* The thread's. */
static struct stacks *stacks;
static struct unwinder *unwinder;
static struct sampler *sampler; /* NULL beside an unwinder if only waits can be had. */

static void queue_sample(void *context, const struct snapshot *snapshot)
{
	struct sample *sample = ring_claim(&samples);

	(void)context;
	if (!sample)
		return;
	*sample = snapshot->sample;
	sample->stack = unwinder_unwind(unwinder, snapshot);
	ring_publish(&samples);
}

/* Returns when it is next due. */
static int64_t drain(void)
{
	int64_t began_ns = clock_now_ns(), within_ns = DRAIN_INTERVAL_NS;

	if (sampler) {
		within_ns = sampler_drain(sampler, queue_sample, NULL);
		lost += sampler_take_lost(sampler);
	}
	for (const struct offer *offer; (offer = ring_peek(&offers)); ring_release(&offers))
		queue_sample(NULL, &offer->snapshot);
	done_until_ns = began_ns;
	return began_ns + MIN(within_ns, DRAIN_INTERVAL_NS);
}

static bool prepare_unwinder(void)
{
	if (!SAMPLER_KNOWS_ARCHITECTURE) {
		log_problem("the profile is off: stacks can be unwound only on x86");
		return false;
	}
	if (!stacks)
		stacks = stacks_create(&table, STACK_NODES_MAX);
	if (stacks && !unwinder)
		unwinder = unwinder_create(stacks);
	if (!unwinder)
		log_problem("the profile is off: out of memory");
	return unwinder;
}

/* The stacks of blocked threads come from the watch, and need no sampler. */
static struct sampling start_sampling(int64_t period_ns)
{
	const char *problem;

	sampler = sampler_create(period_ns, &problem);
	if (sampler)
		return *sampler_describe(sampler);
	log_problem("the profile has only waits, and no running code: %s", problem);
	return (struct sampling){ .kind = SAMPLER_NONE, .period_ns = period_ns };
}

static void follow_wish(uint32_t wanted)
{
	struct status now = { 0 };

	sampler_destroy(sampler);
	sampler = NULL;
	if (wanted && prepare_unwinder()) {
		done_until_ns = clock_now_ns();
		now = (struct status){ true, start_sampling(wanted) };
	} else {
		done_until_ns = INT64_MAX;
		unwinder_destroy(unwinder);
		unwinder = NULL;
	}
	ring_push(&statuses, &now);
}

static void run_profiler(void)
{
	thread_own_descriptors();
	/* It gets its fair share of the processor, but never pushes a thread of the game aside on waking. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	for (uint32_t followed = 0;;) {
		uint32_t rings = eventcount_sequence(&wakeup), wanted = wish;
		int64_t due_ns = unwinder ? drain() : EVENTCOUNT_FOREVER;

		if (wanted == followed) {
			eventcount_wait(&wakeup, rings, due_ns);
			continue;
		}
		/* Any that came just as sampling stopped are old by now. */
		while (!unwinder && ring_peek(&offers))
			ring_release(&offers);
		follow_wish(wanted);
		followed = wanted;
	}
}

static bool is_on(void)
{
	for (struct status newer; ring_pop(&statuses, &newer);)
		status = newer;
	return status.is_on;
}

void profiler_apply(const struct config *config)
{
	static bool started;
	uint32_t wanted = config->profile ? (uint32_t)((double)NS_PER_S / config->profile_hz) : 0;

	if (wanted && config->sampler == SAMPLER_OPTION_TIMER)
		LOG_ONCE("sampler = timer is ignored, since timers can crash a game: the profile uses perf events");
	if (wanted == wish)
		return;
	/* This keeps room for the answer. */
	is_on();
	wish = wanted;
	if (!started) {
		RING_INIT_ON(&offers, offer_storage);
		RING_INIT_ON(&samples, sample_storage);
		RING_INIT_ON(&statuses, status_storage);
		started = thread_start("culprit-sampler", run_profiler, "the profile");
	}
	eventcount_notify(&wakeup);
}

bool profiler_sampling(struct sampling *sampling)
{
	if (is_on())
		*sampling = status.sampling;
	return status.is_on;
}

void profiler_offer(const struct snapshot *snapshot)
{
	struct offer *offer = is_on() ? ring_claim(&offers) : NULL;

	if (!offer)
		return;
	offer->snapshot = *snapshot;
	offer->snapshot.stack_bytes = MIN(snapshot->stack_bytes, sizeof(offer->stack));
	offer->snapshot.stack = offer->stack;
	if (snapshot->stack_bytes)
		memcpy(offer->stack, snapshot->stack, offer->snapshot.stack_bytes);
	ring_publish(&offers);
	if (++offers_since_hurry >= COUNT_OF(offer_storage) / 2)
		profiler_hurry();
}

bool profiler_take(struct sample *sample)
{
	return ring_pop(&samples, sample);
}

int64_t profiler_done_until_ns(void)
{
	return done_until_ns;
}

void profiler_hurry(void)
{
	offers_since_hurry = 0;
	if (is_on())
		eventcount_notify(&wakeup);
}

uint64_t profiler_take_lost(void)
{
	return (uint64_t)atomic_exchange(&lost, 0) + ring_take_dropped(&samples) + ring_take_dropped(&offers);
}

const struct stack_table *profiler_stacks(void)
{
	return &table;
}
