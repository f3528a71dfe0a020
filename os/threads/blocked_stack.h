/* Copies the stack of a thread that is blocked. One thread of ours. */
#pragma once

#include "os/sampler/snapshot.h"
#include "os/threads/tasks.h"

struct blocked_stack {
	struct snapshot snapshot;
	unsigned char bytes[SNAPSHOT_STACK_BYTES];
};

/* Fills all of the snapshot but what the thread is doing. False unless it has stayed blocked, with its CPU clock at
 * `cpu_ns`, until the copy is complete. */
bool blocked_stack_copy(struct blocked_stack *copy, struct tasks *tasks, int32_t tid, int64_t cpu_ns, bool keep_open);
