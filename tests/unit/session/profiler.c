#include "session/workers/profiler.h"

#include <dlfcn.h>
#include <glob.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/unit/unit.h"
#include "tests/unit/unwind/shot.h"

#define PATIENCE_NS (10 * NS_PER_S)

static struct thread_group threads;
static struct stack_table stacks;
static struct profiler profiler;

static size_t count_of(const char *pattern)
{
	glob_t found = { 0 };

	glob(pattern, 0, NULL, &found);

	size_t count = found.gl_pathc;

	globfree(&found);
	return count;
}

/* With a period of 0, waits for sampling to stop. */
static struct sampling apply(int64_t period_ns)
{
	struct config config = { .profile = period_ns > 0 };
	struct sampling sampling = { 0 };
	int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;

	config.profile_hz = (double)NS_PER_S / (double)(period_ns ? period_ns : 1);
	profiler_apply(&profiler, &config);
	while ((profiler_sampling(&profiler, &sampling) ? sampling.period_ns : 0) != period_ns) {
		assert_true(clock_now_ns() < deadline_ns);
		usleep(1000);
	}
	return sampling;
}

static void catch_up(void)
{
	for (int64_t now_ns = clock_now_ns(); profiler.done_until_ns < now_ns; usleep(1000)) {
		assert_true(clock_now_ns() < now_ns + PATIENCE_NS);
		profiler_flush(&profiler);
	}
}

static bool passes_through(uint32_t stack, const char *name)
{
	const struct stack_node *nodes = stacks.nodes;

	while (stack && strcmp(nodes[stack].name, name) != 0)
		stack = nodes[stack].caller;
	return stack;
}

KEPT static void spin(void)
{
	for (int64_t until_ns = clock_thread_cpu_ns() + 100 * NS_PER_MS; clock_thread_cpu_ns() < until_ns;)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void check_sampling(void)
{
	size_t in_spin = 0;

	catch_up();
	spin();
	catch_up();
	for (struct sample sample; profiler_take(&profiler, &sample);) {
		assert_int_equal(sample.tid, gettid());
		in_spin += passes_through(sample.stack, "spin") && passes_through(sample.stack, "_start");
	}
	assert_true(in_spin >= 3);
}

TEST(nothing_is_started_or_loaded_while_it_is_off)
{
	size_t threads_before = count_of("/proc/self/task/*");

	apply(0);
	shot_take();
	profiler_offer(&profiler, &shot);
	profiler_flush(&profiler);
	assert_false(profiler_take(&profiler, &(struct sample){ 0 }));
	assert_int_equal(profiler_take_lost(&profiler), 0);
	assert_int_equal(profiler.done_until_ns, INT64_MAX);
	assert_int_equal(count_of("/proc/self/task/*"), threads_before);
	assert_null(dlopen("libdw.so.1", RTLD_NOW | RTLD_NOLOAD));
}

TEST(sampling_follows_the_options)
{
	if (apply(2 * NS_PER_MS).kind != SAMPLER_PERF)
		skip();
	check_sampling();
	apply(10 * NS_PER_MS);
	check_sampling();
	apply(0);
	assert_int_equal(profiler.done_until_ns, INT64_MAX);
	while (profiler_take(&profiler, &(struct sample){ 0 }))
		continue;
	spin();
	assert_false(profiler_take(&profiler, &(struct sample){ 0 }));
	apply(2 * NS_PER_MS);
	check_sampling();
}

TEST(a_blocked_thread_s_snapshot_comes_back_with_its_stack)
{
	size_t found = 0;

	apply(2 * NS_PER_MS);
	shot_take();
	shot.sample.doing = CAUSE_LOCK;
	shot.sample.holder = 77;
	profiler_offer(&profiler, &shot);
	memset(shot_stack, 0, sizeof(shot_stack));
	catch_up();
	for (struct sample sample; profiler_take(&profiler, &sample);)
		found += sample.holder == 77 && passes_through(sample.stack, __func__);
	assert_int_equal(found, 1);
}

TEST(a_forked_child_exits_and_leaves_sampling_alone)
{
	int status = -1;

	if (apply(2 * NS_PER_MS).kind != SAMPLER_PERF)
		skip();

	pid_t child = fork();

	if (!child) {
		spin();
		_exit(0);
	}
	waitpid(child, &status, 0);
	assert_int_equal(status, 0);
	check_sampling();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_started_or_loaded_while_it_is_off),
		cmocka_unit_test(sampling_follows_the_options),
		cmocka_unit_test(a_blocked_thread_s_snapshot_comes_back_with_its_stack),
		cmocka_unit_test(a_forked_child_exits_and_leaves_sampling_alone),
	};

	profiler_init(&profiler, &threads, &stacks);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
