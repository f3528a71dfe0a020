#include "layer/profiler.h"

#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/thread.h"
#include "os/sampler.h"
#include "os/unwind/unwinder.h"

#define DRAIN_INTERVAL_NS (50 * NS_PER_MS)

/* What the options ask for, in one word: these bits, and above them the period. 0 is off. */
enum {
	WISH_PERF = 1,
	WISH_TIMER = 2,
	WISH_PERIOD_SHIFT = 2,
};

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
static struct bell bell;
static _Atomic uint32_t wish, lost;
static _Atomic int64_t done_until_ns = INT64_MAX;

/* The analyst's. */
static struct status status;
static uint32_t offers_since_hurry;

/* The thread's. */
static struct stacks *stacks;
static struct unwinder *unwinder;
static struct sampler *sampler;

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
	int64_t began_ns = clock_now_ns(), within_ns = sampler_drain(sampler, queue_sample, NULL);

	for (const struct offer *offer; (offer = ring_peek(&offers)); ring_release(&offers))
		queue_sample(NULL, &offer->snapshot);
	lost += sampler_take_lost(sampler);
	done_until_ns = began_ns;
	return began_ns + MIN(within_ns, DRAIN_INTERVAL_NS);
}

static bool prepare_unwinder(void)
{
	if (!stacks)
		stacks = stacks_create(&table, STACK_NODES_MAX);
	if (stacks && !unwinder)
		unwinder = unwinder_create(stacks);
	if (!unwinder)
		log_problem("the profile is off: out of memory");
	return unwinder;
}

static void follow_wish(uint32_t wanted)
{
	struct status now = { 0 };

	sampler_destroy(sampler);
	sampler = NULL;
	if (wanted && prepare_unwinder()) {
		done_until_ns = clock_now_ns();
		sampler = sampler_create(wanted & WISH_PERF, wanted & WISH_TIMER, wanted >> WISH_PERIOD_SHIFT);
	}
	if (sampler) {
		now = (struct status){ true, *sampler_describe(sampler) };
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
		uint32_t rings = bell_rings(&bell), wanted = wish;
		int64_t due_ns = sampler ? drain() : BELL_FOREVER;

		if (wanted == followed) {
			bell_wait(&bell, rings, due_ns);
			continue;
		}
		/* Any that came just as sampling stopped are old by now. */
		while (!sampler && ring_peek(&offers))
			ring_release(&offers);
		follow_wish(wanted);
		followed = wanted;
	}
}

static uint32_t wish_of(const struct config *config)
{
	if (!config->profile)
		return 0;
	return (uint32_t)((double)NS_PER_S / config->profile_hz) << WISH_PERIOD_SHIFT |
	       (config->sampler != SAMPLER_OPTION_TIMER ? WISH_PERF : 0) |
	       (config->sampler != SAMPLER_OPTION_PERF ? WISH_TIMER : 0);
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
	uint32_t wanted = wish_of(config);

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
	bell_ring(&bell);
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
		bell_ring(&bell);
}

uint64_t profiler_take_lost(void)
{
	return (uint64_t)atomic_exchange(&lost, 0) + ring_take_dropped(&samples) + ring_take_dropped(&offers);
}

const struct stack_table *profiler_stacks(void)
{
	return &table;
}
