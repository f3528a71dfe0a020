#include "tests/unit/os/sampler_rig.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "os/sampler/perf_counters.h"
#include "os/threads/tasks.h"
#include "tests/unit/unit.h"

#define MARK UINT32_C(0x5a3c71e9)
#define PATIENCE_NS (20 * NS_PER_S)

struct sampler *sampler;
static struct test_thread test_threads[512];
static size_t test_thread_count;

void rig_start(const struct counter_set *counters)
{
	const char *problem;

	count_lines("");
	sampler = sampler_create_counting(PERIOD_NS, counters ? counters : &processor_counters, &problem);
	if (!sampler && strstr(problem, "perf events are refused"))
		skip();
	assert_non_null(sampler);
}

int rig_finish(__attribute__((unused)) void **state)
{
	for (size_t i = 0; i < test_thread_count; i++)
		test_threads[i].must_stop = true;
	for (size_t i = 0; i < test_thread_count; i++)
		test_thread_stop(&test_threads[i]);
	test_thread_count = 0;
	sampler_destroy(sampler);
	sampler = NULL;
	return count_holdings();
}

static void *run_test_thread(void *argument)
{
	struct test_thread *thread = argument;

	thread->tid = gettid();
	thread->run(thread);
	return NULL;
}

struct test_thread *test_thread_start(void (*run)(struct test_thread *thread))
{
	struct test_thread *thread = &test_threads[test_thread_count++];

	memset(thread, 0, sizeof(*thread));
	thread->run = run;
	thread->fewest_stack_bytes = SIZE_MAX;
	assert_int_equal(pthread_create(&thread->thread, NULL, run_test_thread, thread), 0);
	return thread;
}

void test_thread_stop(struct test_thread *thread)
{
	thread->must_stop = true;
	if (thread->run)
		pthread_join(thread->thread, NULL);
	thread->run = NULL;
}

int64_t test_thread_cpu_ns(const struct test_thread *thread)
{
	return thread->tid ? clock_read_ns(tasks_cpu_clock(thread->tid)) : 0;
}

/* A sample must find this function's stack short, and its marks on the real stack. */
__attribute__((no_sanitize("address", "undefined"))) void spin(struct test_thread *thread)
{
	/* The top of this array is above the stack pointer, even in a function that calls none. */
	volatile uint32_t marks[256];

	marks[255] = MARK;
	thread->mark_at = (uintptr_t)&marks[255];
	while (!thread->must_stop)
		marks[255] = MARK;
	thread->mark_at = 0;
}

void spin_for(int64_t cpu_ns)
{
	for (int64_t end_ns = clock_thread_cpu_ns() + cpu_ns; clock_thread_cpu_ns() < end_ns;)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}

static bool shows_mark(const struct test_thread *thread, const struct snapshot *snapshot)
{
	uintptr_t offset = thread->mark_at - snapshot->sp;
	uint32_t word = 0;

	if (offset < snapshot->stack_bytes)
		memcpy(&word, snapshot->stack + offset, sizeof(word));
	return word == MARK && snapshot->pc - (uintptr_t)spin < 512;
}

static void totals(__attribute__((unused)) void *context, const struct snapshot *snapshot)
{
	assert_int_not_equal(snapshot->sample.tid, gettid());
	assert_int_equal(snapshot->sample.doing, CAUSE_CPU);
	assert_in_range(clock_now_ns() - snapshot->sample.at_ns, 0, PATIENCE_NS);
	for (struct test_thread *thread = test_threads; thread < test_threads + test_thread_count; thread++) {
		if (thread->tid != snapshot->sample.tid)
			continue;
		thread->samples++;
		thread->marks_seen += shows_mark(thread, snapshot);
		thread->out_of_order += snapshot->sample.at_ns < thread->last_ns;
		thread->last_ns = snapshot->sample.at_ns;
		thread->sampled_ns += snapshot->sample.cpu_ns;
		thread->last_stack_bytes = snapshot->stack_bytes;
		thread->fewest_stack_bytes = MIN(thread->fewest_stack_bytes, snapshot->stack_bytes);
		for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
			thread->events[i] += snapshot->sample.events[i];
	}
}

void drain_once(void)
{
	usleep((useconds_t)(sampler_drain(sampler, totals, NULL) / NS_PER_US));
}

void drain_for_samples(const struct test_thread *thread, int count)
{
	count += thread->samples;
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; thread->samples < count; drain_once())
		assert_true(clock_now_ns() < end_ns);
}

void drain_for_cpu(const struct test_thread *thread, int64_t cpu_ns)
{
	cpu_ns += test_thread_cpu_ns(thread);
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; test_thread_cpu_ns(thread) < cpu_ns; drain_once())
		assert_true(clock_now_ns() < end_ns);
}

int count_lines(const char *words)
{
	int count = 0;

	for (struct log_line line; log_take(&line);)
		count += strstr(line.text, words) != NULL;
	return count;
}

static int count_in_file(const char *path, const char *words)
{
	FILE *file = fopen(path, "re");
	int count = 0;

	if (!file)
		return 0;
	for (char line[512]; fgets(line, sizeof(line), file);)
		count += strstr(line, words) != NULL;
	fclose(file);
	return count;
}

int count_holdings(void)
{
	return count_in_file("/proc/self/maps", "[perf_event]");
}
