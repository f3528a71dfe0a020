/* Samples the game's running threads, by perf events or else by CPU-time timers. One thread of ours, which should have
 * a descriptor table of its own. */
#pragma once

#include "os/snapshot.h"

struct counter_set;
struct sampler;

/* By the first of the allowed kinds that works. NULL, with one line logged, where sampling is impossible or unsafe.
 * Sampling begins with the first drain. A process has one sampler at a time. */
struct sampler *sampler_create(bool allows_perf, bool allows_timer, int64_t period_ns);
/* The same, with other events in place of the processor's counters. */
struct sampler *sampler_create_counting(bool allows_perf, bool allows_timer, int64_t period_ns,
                                        const struct counter_set *counters);
/* Stops all sampling. Accepts NULL. */
void sampler_destroy(struct sampler *sampler);
const struct sampling *sampler_describe(const struct sampler *sampler);

/* Passes on each snapshot taken since the last call, each thread's in order, and follows threads that have begun or
 * ended. A snapshot is valid during its visit. Returns how soon it must be called again if none is to be lost. */
int64_t sampler_drain(struct sampler *sampler, void (*visit)(void *context, const struct snapshot *snapshot),
                      void *context);
/* The samples lost since the last call. */
uint64_t sampler_take_lost(struct sampler *sampler);
