/* Sampling by perf events. Rings are locked memory, of which there is little, so it goes to the threads that run: an
 * idle thread has a small ring with shallow stacks, or none, until it is seen to be busy. */
#pragma once

#include "os/sampler/roster.h"

struct perf_sampler {
	int64_t period_ns;
	size_t full_ring_bytes, budget_bytes, used_bytes;
	struct counter_set counters;
	int64_t refused_ns; /* When the kernel last refused memory that the budget allowed. */
	bool told_of_oom;
	uint64_t scratch[PERF_RECORD_BYTES_MAX / sizeof(uint64_t)];
};

/* NULL, or why it cannot be done. The period is in `sampling`, whose counters it fills in. */
const char *perf_start(struct perf_sampler *perf, struct roster *roster, const struct counter_set *counters,
                       struct sampling *sampling);
/* Returns how soon it must be called again. */
int64_t perf_drain(struct perf_sampler *perf, struct roster *roster, struct sink *sink);
/* After a sweep, for each of the game's threads. */
void perf_update(struct perf_sampler *perf, struct roster *roster, struct sampled_thread *thread, struct sink *sink);
void perf_release(struct perf_sampler *perf, struct sampled_thread *thread);
