/* Threads for a sampler to sample, and counts of each thread's samples. The main thread drains the sampler. */
#pragma once

#include <pthread.h>

#include "base/clock.h"
#include "os/sampler/sampler.h"

#define PERIOD_NS (2 * NS_PER_MS)

struct test_thread {
	void (*run)(struct test_thread *thread);
	pthread_t thread;
	_Atomic int32_t tid;
	_Atomic bool must_stop, has_failed;
	_Atomic uintptr_t mark_at; /* Where spin keeps a known word on its stack. */
	_Atomic int samples;
	int marks_seen, out_of_order;
	int64_t sampled_ns, last_ns;
	uint64_t events[CPU_EVENT_COUNT];
	size_t fewest_stack_bytes, last_stack_bytes;
};

extern struct sampler *sampler;

/* Skips the test where perf events are refused. */
void rig_start(const struct counter_set *counters);
/* A teardown for cmocka: ends the test threads and the sampler. */
int rig_finish(void **state);

struct test_thread *test_thread_start(void (*run)(struct test_thread *thread));
void test_thread_stop(struct test_thread *thread);
int64_t test_thread_cpu_ns(const struct test_thread *thread);
/* Uses the processor until `must_stop` is set. */
void spin(struct test_thread *thread);
void spin_for(int64_t cpu_ns);

void drain_once(void);
/* Fails the test if the samples do not come. */
void drain_for_samples(const struct test_thread *thread, int count);
void drain_for_cpu(const struct test_thread *thread, int64_t cpu_ns);
/* Returns how many lines logged since the last call contain these words. */
int count_lines(const char *words);
/* Returns the number of mappings that samplers hold in this process. */
int count_holdings(void);
