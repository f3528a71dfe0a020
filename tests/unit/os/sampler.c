#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/macros.h"
#include "os/sampler/perf_ring.h"
#include "tests/unit/os/sampler_rig.h"
#include "tests/unit/unit.h"

#define NOBODY 65534

TEST(samples_show_the_code_and_stack_and_add_up_to_the_running_time)
{
	rig_start(NULL);

	struct loaded_run *run = loaded_run_start(spin);

	drain_for_samples(run, 2);
	sampler_take_lost(sampler);

	int64_t cpu_ns = loaded_run_cpu_ns(run), sampled_ns = run->sampled_ns;

	drain_for_samples(run, 40);
	cpu_ns = loaded_run_cpu_ns(run) - cpu_ns;
	sampled_ns = run->sampled_ns - sampled_ns + (int64_t)sampler_take_lost(sampler) * PERIOD_NS;
	assert_in_range(sampled_ns, cpu_ns * 6 / 10, cpu_ns * 17 / 10);
	assert_true(run->marks_seen >= run->samples - 1);
	assert_int_equal(run->out_of_order, 0);
	assert_int_not_equal(!sampler_describe(sampler)->cpu_events, !sampler_describe(sampler)->no_events_because[0]);
}

TEST(a_thread_that_replaces_another_is_found_and_ended_ones_are_released)
{
	rig_start(NULL);
	for (int i = 0; i < 5; i++) {
		struct loaded_run *run = loaded_run_start(spin);

		drain_for_samples(run, 1);
		/* It has been seen long before all threads are listed again. */
		assert_true(loaded_run_cpu_ns(run) < 200 * NS_PER_MS);
		loaded_run_stop(run);
	}
	for (int i = 0; i < 100 && count_holdings(); i++)
		drain_once();
	assert_int_equal(count_holdings(), 0);
}

static void spin_as_ours(struct loaded_run *run)
{
	prctl(PR_SET_NAME, "culprit-test");
	spin(run);
}

TEST(our_own_threads_are_left_out)
{
	rig_start(NULL);

	const struct loaded_run *ours = loaded_run_start(spin_as_ours);

	while (!ours->mark_at)
		usleep(100);
	drain_for_cpu(ours, 50 * NS_PER_MS);
	assert_int_equal(ours->samples, 0);
}

static void wait_in_every_way(struct loaded_run *run)
{
	struct timespec moment = { .tv_nsec = 20 * NS_PER_US };
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	uint64_t count;

	prctl(PR_SET_TIMERSLACK, 1);
	while (!run->must_stop) {
		timerfd_settime(timer, 0, &(struct itimerspec){ .it_value = moment }, NULL);
		if (read(timer, &count, sizeof(count)) < 0 || nanosleep(&moment, NULL) || ppoll(NULL, 0, &moment, NULL) ||
		    select(0, NULL, NULL, NULL, &(struct timeval){ .tv_usec = 20 }))
			run->has_failed = true;
		errno = EDOM;
		for (volatile int i = 0; i < 10000; i++)
			continue;
		if (*(volatile int *)&errno != EDOM)
			run->has_failed = true;
	}
	close(timer);
}

TEST(no_wait_is_interrupted)
{
	rig_start(NULL);

	const struct loaded_run *first = loaded_run_start(wait_in_every_way), *second = loaded_run_start(wait_in_every_way);

	drain_for_samples(first, 40);
	assert_false(first->has_failed || second->has_failed);
}

static void fork_and_exec(struct loaded_run *run)
{
	while (!run->must_stop) {
		int status = -1;
		pid_t child = fork();

		if (!child) {
			spin_for(5 * PERIOD_NS);
			if (!count_holdings())
				execlp("true", "true", NULL);
			_exit(1);
		}
		if (waitpid(child, &status, 0) != child || status)
			run->has_failed = true;
		spin_for(3 * PERIOD_NS);
	}
}

TEST(a_child_inherits_nothing)
{
	rig_start(NULL);

	struct loaded_run *run = loaded_run_start(fork_and_exec);

	drain_for_samples(run, 6);
	loaded_run_stop(run);
	assert_false(run->has_failed);
}

static struct loaded_run *on_coroutine;

static void spin_on_coroutine(void)
{
	spin(on_coroutine);
}

static void run_between_guard_pages(struct loaded_run *run)
{
	size_t page = (size_t)getpagesize();
	char *pages = mmap(NULL, 6 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t outer, inner;

	mprotect(pages + page, 4 * page, PROT_READ | PROT_WRITE);
	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = pages + page, .ss_size = 4 * page };
	inner.uc_link = &outer;
	on_coroutine = run;
	makecontext(&inner, spin_on_coroutine, 0);
	swapcontext(&outer, &inner);
	munmap(pages, 6 * page);
}

TEST(a_small_stack_is_copied_up_to_its_end)
{
	rig_start(NULL);

	const struct loaded_run *run = loaded_run_start(run_between_guard_pages);

	drain_for_samples(run, 5);
	assert_in_range(run->last_stack_bytes, 512, 2048);
	assert_true(run->marks_seen >= 4);
}

#ifdef __x86_64__
static void spin_with_no_stack(struct loaded_run *run)
{
	__asm__ volatile("mov %%rsp, %%rdx; mov $8, %%rsp; 1: cmpb $0, (%0); je 1b; mov %%rdx, %%rsp"
	                 :
	                 : "r"(&run->must_stop)
	                 : "rdx", "cc", "memory");
}

TEST(a_corrupt_stack_pointer_gives_an_empty_stack)
{
	rig_start(NULL);

	const struct loaded_run *run = loaded_run_start(spin_with_no_stack);

	drain_for_samples(run, 5);
	assert_int_equal(run->fewest_stack_bytes, 0);
}
#endif

static const struct counter_set stand_ins = {
	PERF_TYPE_SOFTWARE,
	{ PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_CPU_CLOCK, UINT16_MAX,
	  UINT16_MAX },
	CPU_EVENT_COUNT,
};

TEST(the_counters_that_open_give_their_change_with_each_sample)
{
	rig_start(&stand_ins);
	assert_int_equal(sampler_describe(sampler)->cpu_events, 0xF);

	const struct loaded_run *run = loaded_run_start(spin);

	drain_for_samples(run, 60);
	assert_in_range(run->events[0], run->sampled_ns / 2, run->sampled_ns * 3);
	assert_in_range(run->events[3], run->sampled_ns / 2, run->sampled_ns * 3);
	assert_int_equal(run->events[1] + run->events[2] + run->events[4], 0);
	assert_int_equal(count_lines(""), 0);
}

TEST(sampling_goes_on_without_counters_that_stop_running)
{
	rig_start(&stand_ins);

	const struct loaded_run *run = loaded_run_start(spin);

	drain_for_samples(run, 3);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	drain_once();

	uint64_t counted = run->events[0];

	drain_for_samples(run, 10);
	assert_int_equal(run->events[0], counted);
	assert_int_equal(count_lines("no more processor counts"), 1);
}

TEST(samples_that_a_full_ring_drops_are_counted)
{
	rig_start(NULL);

	const struct loaded_run *run = loaded_run_start(spin);

	drain_for_samples(run, 3);
	for (int64_t end_ns = loaded_run_cpu_ns(run) + 70 * PERIOD_NS; loaded_run_cpu_ns(run) < end_ns;)
		usleep(5000);
	drain_for_cpu(run, 20 * PERIOD_NS);
	assert_true(sampler_take_lost(sampler) >= 20);
}

static int gate[2];

/* Most of its buffer is never touched. */
static void spin_deep_once_woken(struct loaded_run *run)
{
	char depth[2 * SNAPSHOT_STACK_BYTES];

	if (read(gate[0], depth, 1) > 0)
		spin(run);
}

TEST(the_busy_few_among_hundreds_get_whole_stacks_with_little_memory_and_no_descriptors)
{
	struct loaded_run *subjects[300];
	struct rlimit usual;

	getrlimit(RLIMIT_MEMLOCK, &usual);
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ MIN(65536, usual.rlim_max), usual.rlim_max });
	rig_start(&(struct counter_set){ 0 });
	assert_int_equal(pipe(gate), 0);
	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		subjects[i] = loaded_run_start(spin_deep_once_woken);

	int lowest_free = dup(gate[0]);

	close(lowest_free);
	drain_once();
	assert_int_equal(fcntl(lowest_free, F_GETFD), -1);
	assert_int_equal(write(gate[1], "ab", 2), 2);
	close(gate[1]);
	for (size_t i = 0, busy = 0; busy < 2; i = (i + 1) % COUNT_OF(subjects)) {
		if (!subjects[i] || !subjects[i]->mark_at)
			continue;
		drain_for_samples(subjects[i], 40);
		assert_int_equal(subjects[i]->last_stack_bytes, SNAPSHOT_STACK_BYTES);
		subjects[i] = NULL;
		busy++;
	}
	setrlimit(RLIMIT_MEMLOCK, &usual);
}

#define PLAIN(test) cmocka_unit_test_teardown(test, rig_finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		PLAIN(samples_show_the_code_and_stack_and_add_up_to_the_running_time),
		PLAIN(a_thread_that_replaces_another_is_found_and_ended_ones_are_released),
		PLAIN(our_own_threads_are_left_out),
		PLAIN(no_wait_is_interrupted),
		PLAIN(a_child_inherits_nothing),
		PLAIN(a_small_stack_is_copied_up_to_its_end),
#ifdef __x86_64__
		PLAIN(a_corrupt_stack_pointer_gives_an_empty_stack),
#endif
		PLAIN(the_counters_that_open_give_their_change_with_each_sample),
		PLAIN(sampling_goes_on_without_counters_that_stop_running),
		PLAIN(samples_that_a_full_ring_drops_are_counted),
		PLAIN(the_busy_few_among_hundreds_get_whole_stacks_with_little_memory_and_no_descriptors),
	};

	/* Root is exempt from the limits that matter here. */
	if (getuid() == 0 && setuid(NOBODY) == 0)
		prctl(PR_SET_DUMPABLE, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
