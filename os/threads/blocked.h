/* Reads the facts about the system call that a thread is blocked in: its timeout, its mutex, its path, its descriptors.
 */
#pragma once

#include "os/sampler/snapshot.h"
#include "os/threads/proc_text.h"
#include "os/threads/tasks.h"

/* The descriptors of one thread's last wait, since most waits come again in each frame. Starts zeroed. */
struct known_wait {
	uintptr_t descriptors, stack; /* The first is a hash, if there were several. */
	uint32_t kinds;
};

/* Fills a zeroed `wait`, whose ABI must be set. */
void blocked_read(struct tasks *tasks, int32_t tid, const struct syscall_state *state, struct known_wait *known,
                  struct raw_wait *wait);

struct blocked_stack {
	struct snapshot snapshot;
	unsigned char bytes[SNAPSHOT_STACK_BYTES];
};

/* Fills all of the snapshot but what the thread is doing. False unless it has stayed blocked, with its CPU clock at
 * `cpu_ns`, until the copy is complete. */
bool blocked_stack_copy(struct blocked_stack *copy, struct tasks *tasks, int32_t tid, int64_t cpu_ns, bool keep_open);
