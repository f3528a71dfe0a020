/* Reads the facts about the system call that a thread is blocked in: its timeout, its mutex, its path, its descriptors.
 */
#pragma once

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
