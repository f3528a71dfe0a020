/* The thread culprit-sampler, which turns snapshots of the game's threads into samples with stacks. It starts when
 * `profile` first comes on. All calls are for the analyzer's thread, unless they say otherwise, and none waits. */
#pragma once

#include "base/ring.h"
#include "base/thread.h"
#include "config/config.h"
#include "os/sampler/snapshot.h"

struct profiler_offer {
	struct snapshot snapshot;
	unsigned char stack[SNAPSHOT_STACK_BYTES];
};

struct profiler_status {
	bool is_on;
	struct sampling sampling;
};

/* Starts zeroed. */
struct profiler {
	struct thread_group *threads;
	struct stack_table *table;
	struct eventcount wakeup;
	_Atomic uint32_t wanted_period_ns; /* 0 is off. */
	_Atomic uint32_t lost;
	/* Samples from before this time have been queued, and so have the offers made before it. INT64_MAX while sampling
	 * is off. Read it before taking them. */
	_Atomic int64_t done_until_ns;

	/* The analyzer's. */
	bool started;
	struct profiler_status status;
	uint32_t offers_since_flush;

	/* The thread's. */
	struct stacks *stacks;
	struct unwinder *unwinder;
	struct sampler *sampler; /* NULL beside an unwinder if only waits can be had. */

	struct ring offers, samples, statuses;
	struct profiler_status status_storage[8];
	struct sample sample_storage[8192];
	struct profiler_offer offer_storage[64];
};

/* The samples' stacks go into `table`. */
void profiler_init(struct profiler *profiler, struct thread_group *threads, struct stack_table *table);
/* Once no thread uses the table. */
void profiler_finish(struct profiler *profiler);

/* Starts, stops or changes sampling, a moment later. Cheap when nothing has changed. */
void profiler_apply(struct profiler *profiler, const struct config *config);
/* How samples are being taken. False while they are not. */
bool profiler_sampling(struct profiler *profiler, struct sampling *sampling);

/* Copies a blocked thread's snapshot, to come back as a sample. Ignored while sampling is off. */
void profiler_offer(struct profiler *profiler, const struct snapshot *snapshot);
/* The next sample; false if none waits. A thread's running samples are in order of time, and so are its blocked ones.
 * The stack is 0 where the code has been unloaded since, or the table is full. */
bool profiler_take(struct profiler *profiler, struct sample *sample);
/* Has the samples up to now queued at once, and not within the usual 50 ms. */
void profiler_flush(struct profiler *profiler);
/* The samples lost since the last call, by the sampler or to a full queue. */
uint64_t profiler_take_lost(struct profiler *profiler);
