/* Samples the game's running threads with perf events. For one Culprit thread, which should have a private descriptor
 * table. There is no fallback to signals: a signal can overflow a small stack, or kill a game that resets its
 * handlers. */
#pragma once

#include "os/sampler/snapshot.h"

struct counter_set;
struct sampler;

/* Returns NULL if sampling is impossible. `problem` then says why, and how to allow it if the user can. Sampling begins
 * with the first drain. */
struct sampler *sampler_create(int64_t period_ns, const char **problem);
/* Like sampler_create, but counts the given events instead of the hardware counters. Tests use software events. */
struct sampler *sampler_create_counting(int64_t period_ns, const struct counter_set *counters, const char **problem);
/* Stops all sampling. Accepts NULL. */
void sampler_destroy(struct sampler *sampler);
const struct sampling *sampler_describe(const struct sampler *sampler);

/* Visits each snapshot taken since the last call, in order for each thread, and notes threads that have started or
 * ended. A snapshot is valid only during its visit. Returns how soon to call again so that no sample is lost. */
int64_t sampler_drain(struct sampler *sampler, void (*visit)(void *context, const struct snapshot *snapshot),
                      void *context);
/* Returns the number of samples lost since the last call. */
uint64_t sampler_take_lost(struct sampler *sampler);
