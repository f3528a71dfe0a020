#include "tests/unit/os/sampler_rig.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "os/sampler/perf_counters.h"
#include "os/tasks.h"
#include "tests/unit/unit.h"

#define MARK UINT32_C(0x5a3c71e9)
#define PATIENCE_NS (20 * NS_PER_S)

struct sampler *sampler;
static struct subject subjects[512];
static size_t subject_count;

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
	for (size_t i = 0; i < subject_count; i++)
		subjects[i].must_stop = true;
	for (size_t i = 0; i < subject_count; i++)
		subject_stop(&subjects[i]);
	subject_count = 0;
	sampler_destroy(sampler);
	sampler = NULL;
	return count_holdings();
}

static void *run_subject(void *argument)
{
	struct subject *subject = argument;

	subject->tid = gettid();
	subject->run(subject);
	return NULL;
}

struct subject *subject_start(void (*run)(struct subject *subject))
{
	struct subject *subject = &subjects[subject_count++];

	memset(subject, 0, sizeof(*subject));
	subject->run = run;
	subject->fewest_stack_bytes = SIZE_MAX;
	assert_int_equal(pthread_create(&subject->thread, NULL, run_subject, subject), 0);
	return subject;
}

void subject_stop(struct subject *subject)
{
	subject->must_stop = true;
	if (subject->run)
		pthread_join(subject->thread, NULL);
	subject->run = NULL;
}

int64_t subject_cpu_ns(const struct subject *subject)
{
	return subject->tid ? clock_read_ns(tasks_cpu_clock(subject->tid)) : 0;
}

/* A sample must find it short, and its marks on the real stack. */
__attribute__((no_sanitize("address", "undefined"))) void spin(struct subject *subject)
{
	/* The top of it is above the stack pointer, even in a function that calls none. */
	volatile uint32_t marks[256];

	marks[255] = MARK;
	subject->mark_at = (uintptr_t)&marks[255];
	while (!subject->must_stop)
		marks[255] = MARK;
	subject->mark_at = 0;
}

void spin_for(int64_t cpu_ns)
{
	for (int64_t end_ns = clock_thread_cpu_ns() + cpu_ns; clock_thread_cpu_ns() < end_ns;)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}

static bool shows_mark(const struct subject *subject, const struct snapshot *snapshot)
{
	uintptr_t offset = subject->mark_at - snapshot->sp;
	uint32_t word = 0;

	if (offset < snapshot->stack_bytes)
		memcpy(&word, snapshot->stack + offset, sizeof(word));
	return word == MARK && snapshot->pc - (uintptr_t)spin < 512;
}

static void tally(__attribute__((unused)) void *context, const struct snapshot *snapshot)
{
	assert_int_not_equal(snapshot->sample.tid, gettid());
	assert_int_equal(snapshot->sample.doing, CAUSE_CPU);
	assert_in_range(clock_now_ns() - snapshot->sample.at_ns, 0, PATIENCE_NS);
	for (struct subject *subject = subjects; subject < subjects + subject_count; subject++) {
		if (subject->tid != snapshot->sample.tid)
			continue;
		subject->samples++;
		subject->marks_seen += shows_mark(subject, snapshot);
		subject->out_of_order += snapshot->sample.at_ns < subject->last_ns;
		subject->last_ns = snapshot->sample.at_ns;
		subject->sampled_ns += snapshot->sample.cpu_ns;
		subject->last_stack_bytes = snapshot->stack_bytes;
		subject->fewest_stack_bytes = MIN(subject->fewest_stack_bytes, snapshot->stack_bytes);
		for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
			subject->events[i] += snapshot->sample.events[i];
	}
}

void drain_once(void)
{
	usleep((useconds_t)(sampler_drain(sampler, tally, NULL) / NS_PER_US));
}

void drain_for_samples(const struct subject *subject, int count)
{
	count += subject->samples;
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; subject->samples < count; drain_once())
		assert_true(clock_now_ns() < end_ns);
}

void drain_for_cpu(const struct subject *subject, int64_t cpu_ns)
{
	cpu_ns += subject_cpu_ns(subject);
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; subject_cpu_ns(subject) < cpu_ns; drain_once())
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
