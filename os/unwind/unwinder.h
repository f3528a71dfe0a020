/* Unwinds a snapshot into a stack in the table. For one thread, which should have a private descriptor table, since the
 * file of each sampled module stays open while the module is loaded. */
#pragma once

#include "os/sampler/snapshot.h"
#include "os/unwind/stacks.h"

struct unwinder;

/* Returns NULL if out of memory. Logs if callers cannot be found. No other function here takes the loader's lock. */
struct unwinder *unwinder_create(struct stacks *stacks);
/* Accepts NULL. */
void unwinder_destroy(struct unwinder *unwinder);

/* Returns the id of a stack with the frames that are certain, or 0 if the code has been unloaded or the table is full.
 * The snapshot's time must be right, since it decides whether the list of loaded code is recent enough. */
uint32_t unwinder_unwind(struct unwinder *unwinder, const struct snapshot *snapshot);
