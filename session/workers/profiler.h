/* The thread culprit-sampler, which turns snapshots of the game's threads into samples with stacks. It starts when
 * `profile` first comes on. Only the analyzer calls these functions, apart from init and finish. None waits. */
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
	/* All samples and offers from before this time are in the `samples` ring. INT64_MAX while sampling is off. Read it
	 * before taking samples. */
	_Atomic int64_t done_until_ns;

	/* Used only on the analyzer thread. */
	bool started;
	struct profiler_status status;
	uint32_t offers_since_flush;

	/* Used only on the sampler thread. */
	struct stacks *stacks;
	struct unwinder *unwinder;
	struct sampler *sampler; /* NULL, even with an unwinder, if only blocked threads can be sampled. */

	struct ring offers, samples, statuses;
	struct profiler_status status_storage[8];
	struct sample sample_storage[8192];
	struct profiler_offer offer_storage[64];
};

/* The samples' stacks go into `table`. */
void profiler_init(struct profiler *profiler, struct thread_group *threads, struct stack_table *table);
/* Call once no thread uses the table. */
void profiler_finish(struct profiler *profiler);

/* Starts, stops or changes sampling, a moment later. Cheap when nothing has changed. */
void profiler_apply(struct profiler *profiler, const struct config *config);
/* Describes how samples are being taken. Returns false while sampling is off. */
bool profiler_sampling(struct profiler *profiler, struct sampling *sampling);

/* Copies a blocked thread's snapshot, to come back as a sample. Ignored while sampling is off. */
void profiler_offer(struct profiler *profiler, const struct snapshot *snapshot);
/* Takes the next sample, or returns false. A thread's running samples are in order of time, and so are its blocked
 * samples. The stack is 0 if the code has since been unloaded, or the table is full. */
bool profiler_take(struct profiler *profiler, struct sample *sample);
/* Asks for the samples so far to be queued at once, instead of within the usual 50 ms. */
void profiler_flush(struct profiler *profiler);
/* Returns how many samples were lost since the last call, by the sampler or to a full queue. */
uint64_t profiler_take_lost(struct profiler *profiler);
