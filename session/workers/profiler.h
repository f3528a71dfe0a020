/* The thread culprit-sampler, which turns snapshots of the game's threads into samples with stacks. It starts when
 * `profile` first comes on. All calls are for the analyzer's thread, unless they say otherwise, and none waits. */
#pragma once

#include "config/config.h"
#include "os/sampler/snapshot.h"

/* Starts, stops or changes sampling, a moment later. Cheap when nothing has changed. */
void profiler_apply(const struct config *config);
/* How samples are being taken. False while they are not. */
bool profiler_sampling(struct sampling *sampling);

/* Copies a blocked thread's snapshot, to come back as a sample. Ignored while sampling is off. */
void profiler_offer(const struct snapshot *snapshot);
/* The next sample; false if none waits. A thread's running samples are in order of time, and so are its blocked ones.
 * The stack is 0 where the code has been unloaded since, or the table is full. */
bool profiler_take(struct sample *sample);
/* Samples from before this time have been queued, and so have the offers made before it. INT64_MAX while sampling is
 * off. Read it before taking them. */
int64_t profiler_done_until_ns(void);
/* Has the samples up to now queued at once, and not within the usual 50 ms. */
void profiler_hurry(void);
/* The samples lost since the last call, by the sampler or to a full queue. */
uint64_t profiler_take_lost(void);

/* Any thread. Never NULL, and always the same. */
const struct stack_table *profiler_stacks(void);
