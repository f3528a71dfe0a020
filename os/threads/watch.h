/* The thread watch: decides which of this process's threads to look at, and when. It needs no privilege and sends no
 * signal. One thread of ours, which should have a descriptor table of its own. */
#pragma once

#include "core/input/pressure.h"
#include "core/input/raw_thread_sample.h"
#include "os/sampler/snapshot.h"

#define WATCH_THREADS_MAX 2048

struct watch;

struct watch_round {
	bool thorough; /* Look at every thread. */
	/* The frame threads, the most telling first. Others are looked at a few times a second. */
	const int32_t *frame_threads;
	size_t frame_threads_count;
};

/* NULL if out of memory. */
struct watch *watch_create(void);
/* Accepts NULL. Its descriptors are closed with its thread's own table. */
void watch_destroy(struct watch *watch);

/* For a thread that has made Vulkan calls: has it looked at in the next round, even if it is not known yet or has
 * ended. */
void watch_include(struct watch *watch, int32_t tid);
/* Until it is set to NULL, watch_poll passes on the stack of each thread of the game or its driver that it newly sees
 * blocked in a lock, a file, a sleep or paging; in a hand-off too while a frame is late, or if it holds such a lock. A
 * snapshot is valid during its visit. */
void watch_on_blocked(struct watch *watch, void (*visit)(void *context, const struct snapshot *snapshot),
                      void *context);
/* The looks are valid until the next call. A thread's last look says that it has ended. */
const struct raw_thread_sample *watch_poll(struct watch *watch, const struct watch_round *round, size_t *count);
/* Whether every thread has been seen to have run since the time. */
bool watch_all_ran_since(const struct watch *watch, int64_t at_ns);
/* After a round. False if the last sample is too recent for another to be worth its cost. */
bool watch_sample_pressure(struct watch *watch, struct pressure_sample *sample);
