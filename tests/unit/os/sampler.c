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

	struct test_thread *thread = test_thread_start(spin);

	drain_for_samples(thread, 2);
	sampler_take_lost(sampler);

	int64_t cpu_ns = test_thread_cpu_ns(thread), sampled_ns = thread->sampled_ns;

	drain_for_samples(thread, 40);
	cpu_ns = test_thread_cpu_ns(thread) - cpu_ns;
	sampled_ns = thread->sampled_ns - sampled_ns + (int64_t)sampler_take_lost(sampler) * PERIOD_NS;
	assert_in_range(sampled_ns, cpu_ns * 6 / 10, cpu_ns * 17 / 10);
	assert_true(thread->marks_seen >= thread->samples - 1);
	assert_int_equal(thread->out_of_order, 0);
	assert_int_not_equal(!sampler_describe(sampler)->cpu_events, !sampler_describe(sampler)->no_events_because[0]);
}

TEST(a_thread_that_replaces_another_is_found_and_ended_ones_are_released)
{
	rig_start(NULL);
	for (int i = 0; i < 5; i++) {
		struct test_thread *thread = test_thread_start(spin);

		drain_for_samples(thread, 1);
		/* The new thread was found long before the periodic listing of all threads. */
		assert_true(test_thread_cpu_ns(thread) < 200 * NS_PER_MS);
		test_thread_stop(thread);
	}
	for (int i = 0; i < 100 && count_holdings(); i++)
		drain_once();
	assert_int_equal(count_holdings(), 0);
}

static void spin_as_ours(struct test_thread *thread)
{
	prctl(PR_SET_NAME, "culprit-test");
	spin(thread);
}

TEST(our_own_threads_are_left_out)
{
	rig_start(NULL);

	const struct test_thread *ours = test_thread_start(spin_as_ours);

	while (!ours->mark_at)
		usleep(100);
	drain_for_cpu(ours, 50 * NS_PER_MS);
	assert_int_equal(ours->samples, 0);
}

static void wait_in_every_way(struct test_thread *thread)
{
	struct timespec moment = { .tv_nsec = 20 * NS_PER_US };
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	uint64_t count;

	prctl(PR_SET_TIMERSLACK, 1);
	while (!thread->must_stop) {
		timerfd_settime(timer, 0, &(struct itimerspec){ .it_value = moment }, NULL);
		if (read(timer, &count, sizeof(count)) < 0 || nanosleep(&moment, NULL) || ppoll(NULL, 0, &moment, NULL) ||
		    select(0, NULL, NULL, NULL, &(struct timeval){ .tv_usec = 20 }))
			thread->has_failed = true;
		errno = EDOM;
		for (volatile int i = 0; i < 10000; i++)
			continue;
		if (*(volatile int *)&errno != EDOM)
			thread->has_failed = true;
	}
	close(timer);
}

TEST(no_wait_is_interrupted)
{
	rig_start(NULL);

	const struct test_thread *first = test_thread_start(wait_in_every_way),
							 *second = test_thread_start(wait_in_every_way);

	drain_for_samples(first, 40);
	assert_false(first->has_failed || second->has_failed);
}

static void fork_and_exec(struct test_thread *thread)
{
	while (!thread->must_stop) {
		int status = -1;
		pid_t child = fork();

		if (!child) {
			spin_for(5 * PERIOD_NS);
			if (!count_holdings())
				execlp("true", "true", NULL);
			_exit(1);
		}
		if (waitpid(child, &status, 0) != child || status)
			thread->has_failed = true;
		spin_for(3 * PERIOD_NS);
	}
}

TEST(a_child_inherits_nothing)
{
	rig_start(NULL);

	struct test_thread *thread = test_thread_start(fork_and_exec);

	drain_for_samples(thread, 6);
	test_thread_stop(thread);
	assert_false(thread->has_failed);
}

static struct test_thread *on_coroutine;

static void spin_on_coroutine(void)
{
	spin(on_coroutine);
}

static void run_between_guard_pages(struct test_thread *thread)
{
	size_t page = (size_t)getpagesize();
	char *pages = mmap(NULL, 6 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t outer, inner;

	mprotect(pages + page, 4 * page, PROT_READ | PROT_WRITE);
	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = pages + page, .ss_size = 4 * page };
	inner.uc_link = &outer;
	on_coroutine = thread;
	makecontext(&inner, spin_on_coroutine, 0);
	swapcontext(&outer, &inner);
	munmap(pages, 6 * page);
}

TEST(a_small_stack_is_copied_up_to_its_end)
{
	rig_start(NULL);

	const struct test_thread *thread = test_thread_start(run_between_guard_pages);

	drain_for_samples(thread, 5);
	assert_in_range(thread->last_stack_bytes, 512, 2048);
	assert_true(thread->marks_seen >= 4);
}

#ifdef __x86_64__
static void spin_with_no_stack(struct test_thread *thread)
{
	__asm__ volatile("mov %%rsp, %%rdx; mov $8, %%rsp; 1: cmpb $0, (%0); je 1b; mov %%rdx, %%rsp"
	                 :
	                 : "r"(&thread->must_stop)
	                 : "rdx", "cc", "memory");
}

TEST(a_corrupt_stack_pointer_gives_an_empty_stack)
{
	rig_start(NULL);

	const struct test_thread *thread = test_thread_start(spin_with_no_stack);

	drain_for_samples(thread, 5);
	assert_int_equal(thread->fewest_stack_bytes, 0);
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

	const struct test_thread *thread = test_thread_start(spin);

	drain_for_samples(thread, 60);
	assert_in_range(thread->events[0], thread->sampled_ns / 2, thread->sampled_ns * 3);
	assert_in_range(thread->events[3], thread->sampled_ns / 2, thread->sampled_ns * 3);
	assert_int_equal(thread->events[1] + thread->events[2] + thread->events[4], 0);
	assert_int_equal(count_lines(""), 0);
}

TEST(sampling_goes_on_without_counters_that_stop_running)
{
	rig_start(&stand_ins);

	const struct test_thread *thread = test_thread_start(spin);

	drain_for_samples(thread, 3);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	drain_once();

	uint64_t counted = thread->events[0];

	drain_for_samples(thread, 10);
	assert_int_equal(thread->events[0], counted);
	assert_int_equal(count_lines("no more processor counts"), 1);
}

TEST(samples_that_a_full_ring_drops_are_counted)
{
	rig_start(NULL);

	const struct test_thread *thread = test_thread_start(spin);

	drain_for_samples(thread, 3);
	for (int64_t end_ns = test_thread_cpu_ns(thread) + 70 * PERIOD_NS; test_thread_cpu_ns(thread) < end_ns;)
		usleep(5000);
	drain_for_cpu(thread, 20 * PERIOD_NS);
	assert_true(sampler_take_lost(sampler) >= 20);
}

static int gate[2];

/* Most of this function's stack buffer is never touched. */
static void spin_deep_once_woken(struct test_thread *thread)
{
	char depth[2 * SNAPSHOT_STACK_BYTES];

	if (read(gate[0], depth, 1) > 0)
		spin(thread);
}

TEST(the_busy_few_among_hundreds_get_whole_stacks_with_little_memory_and_no_descriptors)
{
	struct test_thread *test_threads[300];
	struct rlimit usual;

	getrlimit(RLIMIT_MEMLOCK, &usual);
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ MIN(65536, usual.rlim_max), usual.rlim_max });
	rig_start(&(struct counter_set){ 0 });
	assert_int_equal(pipe(gate), 0);
	for (size_t i = 0; i < COUNT_OF(test_threads); i++)
		test_threads[i] = test_thread_start(spin_deep_once_woken);

	int lowest_free = dup(gate[0]);

	close(lowest_free);
	drain_once();
	assert_int_equal(fcntl(lowest_free, F_GETFD), -1);
	assert_int_equal(write(gate[1], "ab", 2), 2);
	close(gate[1]);
	for (size_t i = 0, busy = 0; busy < 2; i = (i + 1) % COUNT_OF(test_threads)) {
		if (!test_threads[i] || !test_threads[i]->mark_at)
			continue;
		drain_for_samples(test_threads[i], 40);
		assert_int_equal(test_threads[i]->last_stack_bytes, SNAPSHOT_STACK_BYTES);
		test_threads[i] = NULL;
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
