/* Works out what a blocked thread is waiting for, from the system call that it is in. */
#pragma once

#include "os/threads/proc_text.h"
#include "os/threads/tasks.h"
#include "os/threads/transfers.h"

/* What was learnt of one thread's last wait on descriptors, since most come again in each frame. Starts zeroed. */
struct known_wait {
	uintptr_t descriptors, stack; /* The first is a hash, if there were several. */
	int activity;
};

/* What the call tells beyond the whereabouts. */
struct blocked_call {
	struct blocked_transfer transfer;
	/* With either of these the activity is CAUSE_FILE, and the caller must check that against the kernel's counts. */
	bool may_be_swap;
	bool may_be_device;
};

struct blocked_call blocked_explain(struct tasks *tasks, int32_t tid, const struct syscall_state *state,
                                    struct known_wait *known, struct wait_state *where);
