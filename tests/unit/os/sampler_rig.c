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
static struct loaded_run subjects[512];
static size_t loaded_run_count;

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
	for (size_t i = 0; i < loaded_run_count; i++)
		subjects[i].must_stop = true;
	for (size_t i = 0; i < loaded_run_count; i++)
		loaded_run_stop(&subjects[i]);
	loaded_run_count = 0;
	sampler_destroy(sampler);
	sampler = NULL;
	return count_holdings();
}

static void *run_subject(void *argument)
{
	struct loaded_run *loaded = argument;

	loaded->tid = gettid();
	loaded->run(loaded);
	return NULL;
}

struct loaded_run *loaded_run_start(void (*run)(struct loaded_run *loaded))
{
	struct loaded_run *loaded = &subjects[loaded_run_count++];

	memset(loaded, 0, sizeof(*loaded));
	loaded->run = run;
	loaded->fewest_stack_bytes = SIZE_MAX;
	assert_int_equal(pthread_create(&loaded->thread, NULL, run_subject, loaded), 0);
	return loaded;
}

void loaded_run_stop(struct loaded_run *loaded)
{
	loaded->must_stop = true;
	if (loaded->run)
		pthread_join(loaded->thread, NULL);
	loaded->run = NULL;
}

int64_t loaded_run_cpu_ns(const struct loaded_run *loaded)
{
	return loaded->tid ? clock_read_ns(tasks_cpu_clock(loaded->tid)) : 0;
}

/* A sample must find it short, and its marks on the real stack. */
__attribute__((no_sanitize("address", "undefined"))) void spin(struct loaded_run *loaded)
{
	/* The top of it is above the stack pointer, even in a function that calls none. */
	volatile uint32_t marks[256];

	marks[255] = MARK;
	loaded->mark_at = (uintptr_t)&marks[255];
	while (!loaded->must_stop)
		marks[255] = MARK;
	loaded->mark_at = 0;
}

void spin_for(int64_t cpu_ns)
{
	for (int64_t end_ns = clock_thread_cpu_ns() + cpu_ns; clock_thread_cpu_ns() < end_ns;)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}

static bool shows_mark(const struct loaded_run *loaded, const struct snapshot *snapshot)
{
	uintptr_t offset = loaded->mark_at - snapshot->sp;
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
	for (struct loaded_run *loaded = subjects; loaded < subjects + loaded_run_count; loaded++) {
		if (loaded->tid != snapshot->sample.tid)
			continue;
		loaded->samples++;
		loaded->marks_seen += shows_mark(loaded, snapshot);
		loaded->out_of_order += snapshot->sample.at_ns < loaded->last_ns;
		loaded->last_ns = snapshot->sample.at_ns;
		loaded->sampled_ns += snapshot->sample.cpu_ns;
		loaded->last_stack_bytes = snapshot->stack_bytes;
		loaded->fewest_stack_bytes = MIN(loaded->fewest_stack_bytes, snapshot->stack_bytes);
		for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
			loaded->events[i] += snapshot->sample.events[i];
	}
}

void drain_once(void)
{
	usleep((useconds_t)(sampler_drain(sampler, totals, NULL) / NS_PER_US));
}

void drain_for_samples(const struct loaded_run *loaded, int count)
{
	count += loaded->samples;
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; loaded->samples < count; drain_once())
		assert_true(clock_now_ns() < end_ns);
}

void drain_for_cpu(const struct loaded_run *loaded, int64_t cpu_ns)
{
	cpu_ns += loaded_run_cpu_ns(loaded);
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; loaded_run_cpu_ns(loaded) < cpu_ns; drain_once())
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
