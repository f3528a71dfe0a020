/* Samples the game's running threads by perf events. One thread of ours, which should have a descriptor table of its
 * own. Signals are no substitute where those are refused: one can overflow a small stack, or kill a game that resets
 * its handlers. */
#pragma once

#include "os/sampler/snapshot.h"

struct counter_set;
struct sampler;

/* NULL where sampling is impossible; `problem` then says why, and how to allow it if the user can. Sampling begins with
 * the first drain. */
struct sampler *sampler_create(int64_t period_ns, const char **problem);
/* The same, with other events in place of the processor's counters. */
struct sampler *sampler_create_counting(int64_t period_ns, const struct counter_set *counters, const char **problem);
/* Stops all sampling. Accepts NULL. */
void sampler_destroy(struct sampler *sampler);
const struct sampling *sampler_describe(const struct sampler *sampler);

/* Passes on each snapshot taken since the last call, each thread's in order, and follows threads that have begun or
 * ended. A snapshot is valid during its visit. Returns how soon it must be called again if none is to be lost. */
int64_t sampler_drain(struct sampler *sampler, void (*visit)(void *context, const struct snapshot *snapshot),
                      void *context);
/* The samples lost since the last call. */
uint64_t sampler_take_lost(struct sampler *sampler);
