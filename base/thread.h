/* Starts and wakes Culprit's own threads. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Threads that end together. Starts zeroed. */
struct thread_group {
	_Atomic bool must_end; /* Each thread checks this whenever it wakes. */
	_Atomic uint32_t running;
};

/* Starts a detached thread with all signals blocked. `name` must be a literal that begins with "culprit". On failure,
 * logs that `feature` is off and returns false. */
bool thread_start(struct thread_group *group, const char *name, void (*run)(void *context), void *context,
                  const char *feature);

/* Gives the calling thread a private descriptor table that holds only stderr. Its files then use none of the game's
 * descriptors, and survive if the game closes all of those. Such a thread must never call a driver or any other library
 * that uses descriptors; see session/imports.h. The table stays shared if the kernel refuses both close_range and
 * unshare. */
void thread_own_descriptors(void);

/* Calls `run` on a new thread with a private descriptor table, and waits for it. Returns 0 or an errno. After
 * ETIMEDOUT, `run` may still be running and using `context`. */
int thread_run_apart(void (*run)(void *context), void *context, int timeout_s);

/* Returns whether all threads have ended, apart from those that this module started. Opens no file. */
bool thread_only_ours_remain(void);

/* Asks for a short time slice. From Linux 6.12, that lets the calling thread run as soon as it wakes. */
void thread_wake_promptly(void);

/* Wakes sleeping threads without a lock. Starts zeroed. */
struct eventcount {
	_Atomic uint32_t sequence;
};

#define EVENTCOUNT_FOREVER INT64_MAX

/* Any thread; never waits. */
void eventcount_notify(struct eventcount *wakeup);
/* Read the sequence before checking for work, and pass it to eventcount_wait, so that no notification is lost. */
uint32_t eventcount_sequence(struct eventcount *wakeup);
/* Returns after any notification since `sequence` was read, or at the monotonic deadline. May wake spuriously. */
void eventcount_wait(struct eventcount *wakeup, uint32_t sequence, int64_t deadline_ns);
