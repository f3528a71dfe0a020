/* From a snapshot to a stack in the table. One thread, which should have a descriptor table of its own: the file of
 * each module that has been sampled stays open while it is loaded. */
#pragma once

#include "os/sampler/snapshot.h"
#include "os/unwind/stacks.h"

struct unwinder;

/* NULL if out of memory. Logs one line if callers cannot be found here. Only this takes the dynamic loader's lock. */
struct unwinder *unwinder_create(struct stacks *stacks);
/* Accepts NULL. */
void unwinder_destroy(struct unwinder *unwinder);

/* As many frames as are certain. 0 if the code has been unloaded since, or the table is full. The snapshot's time must
 * be right: it decides whether what is known of the loaded code is recent enough. */
uint32_t unwinder_unwind(struct unwinder *unwinder, const struct snapshot *snapshot);
