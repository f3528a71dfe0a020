/* Works out what a blocked thread is waiting for, from the system call that it is in. */
#pragma once

#include "os/proc_text.h"
#include "os/tasks.h"

/* What was learnt of one thread's last wait on a descriptor, since most come again in each frame. Starts zeroed. */
struct known_wait {
	uintptr_t descriptor, stack;
	int activity;
};

void blocked_explain(struct tasks *tasks, int32_t tid, const struct syscall_state *state, struct known_wait *known,
                     struct whereabouts *where);
