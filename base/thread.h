/* Culprit's own threads, and how they are woken. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Threads that end together. Starts zeroed. */
struct thread_group {
	_Atomic bool must_end; /* Each thread looks at this whenever it wakes. */
	_Atomic uint32_t running;
};

/* Starts a detached thread that takes none of the game's signals. The name is a literal that begins with "culprit".
 * On failure, logs that `feature` is off. */
bool thread_start(struct thread_group *group, const char *name, void (*run)(void *context), void *context,
                  const char *feature);

/* Gives the calling thread a descriptor table of its own, holding only stderr. Its files then use none of the game's
 * descriptors, and survive a game that closes all of its own. Such a thread must never call a driver, or any other
 * library that uses descriptors; see session/imports.h. Where the kernel refuses both close_range and unshare, the
 * table stays shared. */
void thread_own_descriptors(void);

/* For a thread that shares the game's descriptors and needs a file: waits while a thread with its own runs this.
 * Returns 0, or the error that kept it from running. After ETIMEDOUT it may still be running, and using `context`. */
int thread_run_apart(void (*run)(void *context), void *context, int timeout_s);

/* Whether every thread but those that are started here has ended. Opens no file. */
bool thread_only_ours_remain(void);

/* Asks for short turns on the processor, which from Linux 6.12 lets the calling thread in at once when it wakes. */
void thread_wake_promptly(void);

/* Wakes sleeping threads without a lock. Starts zeroed. */
struct eventcount {
	_Atomic uint32_t sequence;
};

#define EVENTCOUNT_FOREVER INT64_MAX

/* Any thread; never waits. */
void eventcount_notify(struct eventcount *wakeup);
/* Read this before looking for work, and pass it to eventcount_wait, so that no notification in between is lost. */
uint32_t eventcount_sequence(struct eventcount *wakeup);
/* Returns after a notification since `sequence` was read, at the monotonic deadline, or now and then for no reason. */
void eventcount_wait(struct eventcount *wakeup, uint32_t sequence, int64_t deadline_ns);
