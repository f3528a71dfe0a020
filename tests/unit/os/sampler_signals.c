/* The timer sampler beside a game that has its own uses for signals. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/sampler/timer.h"
#include "tests/unit/os/sampler_rig.h"
#include "tests/unit/unit.h"

static _Atomic int handled;

static void on_games_signal(__attribute__((unused)) int number)
{
	handled++;
}

static sighandler_t handler_of(int number)
{
	struct sigaction action;

	sigaction(number, NULL, &action);
	return action.sa_handler;
}

static int next_usable(int number)
{
	return number == SIGURG ? SIGRTMIN : number + 1;
}

/* 0 if there is none. */
static int find_samplers_signal(void)
{
	for (int number = SIGURG; number <= SIGRTMAX; number = next_usable(number))
		if (handler_of(number) != SIG_DFL && handler_of(number) != on_games_signal)
			return number;
	return 0;
}

static void set_all_handlers(sighandler_t handler)
{
	for (int number = SIGURG; number <= SIGRTMAX; number = next_usable(number))
		signal(number, handler);
}

static void mask_all(int how)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(how, &all, NULL);
}

/* Before any other, since the handler's memory is kept once it has been had. */
TEST(a_lack_of_memory_is_not_told_as_a_lack_of_signals)
{
	struct timer_sampler timers;
	struct sampling sampling = { .period_ns = PERIOD_NS };
	struct rlimit before;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	skip();
#endif
	getrlimit(RLIMIT_AS, &before);
	setrlimit(RLIMIT_AS, &(struct rlimit){ 0, before.rlim_max });

	const char *why = timers_start(&timers, &sampling);

	setrlimit(RLIMIT_AS, &before);
	assert_non_null(why);
	if (strstr(why, "before Linux"))
		skip();
	assert_string_equal(why, "timers ran out of memory");
	assert_int_equal(find_samplers_signal(), 0);
}

TEST(it_moves_when_the_game_takes_its_signal_and_stops_when_none_is_left)
{
	sighandler_t profiling = handler_of(SIGPROF);

	rig_start(SAMPLER_TIMER, NULL);

	const struct subject *subject = subject_start(spin);
	int first = find_samplers_signal();

	drain_for_samples(subject, 2);
	signal(first, on_games_signal);
	drain_for_samples(subject, 5);
	handled = 0;
	drain_for_samples(subject, 5);
	assert_int_equal(handled, 0);
	assert_int_equal(count_lines("has moved"), 1);
	assert_ptr_equal(handler_of(SIGPROF), profiling);

	set_all_handlers(on_games_signal);
	drain_for_cpu(subject, 20 * NS_PER_MS);
	assert_int_equal(count_holdings(), 0);
	assert_int_equal(count_lines("no other is free"), 1);
	rig_finish(NULL);
	assert_ptr_equal(handler_of(first), on_games_signal);
	assert_null(sampler_create(false, true, PERIOD_NS));
	assert_int_equal(count_lines("no free signal"), 1);
	set_all_handlers(SIG_DFL);
}

TEST(a_game_that_resets_all_its_signals_lives_and_is_still_sampled)
{
	rig_start(SAMPLER_TIMER, NULL);

	const struct subject *subject = subject_start(spin);

	drain_for_samples(subject, 2);
	set_all_handlers(SIG_DFL);
	for (int64_t end_ns = subject_cpu_ns(subject) + 20 * PERIOD_NS; subject_cpu_ns(subject) < end_ns;)
		usleep(1000);
	drain_for_samples(subject, 5);
	assert_int_equal(count_lines("took signal"), 0);
}

static void read_a_signalfd(struct subject *subject)
{
	struct signalfd_siginfo info;
	sigset_t all;

	sigfillset(&all);

	int signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);

	while (!subject->must_stop)
		if (read(signals, &info, sizeof(info)) > 0)
			subject->has_failed = true;
	close(signals);
}

/* Its mask looks open for as long as it waits. */
static void wait_for_any_signal(struct subject *subject)
{
	sigset_t all;

	sigfillset(&all);
	while (!subject->must_stop) {
		if (sigtimedwait(&all, NULL, &(struct timespec){ .tv_nsec = 40 * NS_PER_MS }) > 0)
			subject->has_failed = true;
		spin_for(5 * PERIOD_NS);
	}
}

TEST(threads_that_would_be_handed_the_signal_get_none)
{
	rig_start(SAMPLER_TIMER, NULL);
	mask_all(SIG_BLOCK);

	const struct subject *reader = subject_start(read_a_signalfd), *waiter = subject_start(wait_for_any_signal);

	mask_all(SIG_UNBLOCK);
	drain_for_cpu(waiter, 15 * PERIOD_NS);
	assert_false(reader->has_failed || waiter->has_failed);
	assert_int_equal(count_lines("block or wait for signals"), 1);
	assert_true(sampler_take_lost(sampler) > 0);
}

static void block_once_sampled(struct subject *subject)
{
	while (!subject->samples && !subject->must_stop)
		continue;
	mask_all(SIG_BLOCK);
	spin(subject);
	mask_all(SIG_UNBLOCK);
}

TEST(a_thread_that_blocks_the_signal_later_loses_its_timer)
{
	rig_start(SAMPLER_TIMER, NULL);

	const struct subject *other = subject_start(spin), *subject = subject_start(block_once_sampled);

	drain_for_samples(subject, 1);
	drain_for_samples(other, 1);
	for (int i = 0; i < 1000 && count_holdings() > 1; i++)
		drain_once();
	assert_true(count_holdings() <= 1);
	drain_for_samples(other, 5);
}

static void pend_a_signal(const struct subject *subject)
{
	drain_for_samples(subject, 1);
	while (!subject->mark_at)
		usleep(100);
	for (int64_t end_ns = subject_cpu_ns(subject) + 8 * PERIOD_NS; subject_cpu_ns(subject) < end_ns;)
		usleep(1000);
}

TEST(a_signal_that_is_pending_when_it_stops_is_harmless)
{
	rig_start(SAMPLER_TIMER, NULL);

	struct subject *subject = subject_start(block_once_sampled);

	pend_a_signal(subject);
	sampler_destroy(sampler);
	sampler = NULL;
	assert_int_equal(find_samplers_signal(), 0);
	subject_stop(subject);
}

static void exec_with_signal_pending(struct subject *subject)
{
	while (!subject->samples)
		continue;
	mask_all(SIG_BLOCK);
	spin_for(5 * PERIOD_NS);
	execl("/proc/self/exe", "test", "unblock", NULL);
	_exit(1);
}

TEST(a_signal_that_is_pending_at_an_exec_is_harmless)
{
	int status = -1;

	rig_start(SAMPLER_TIMER, NULL);
	rig_finish(NULL);

	pid_t child = fork();

	if (!child) {
		rig_start(SAMPLER_TIMER, NULL);
		drain_for_samples(subject_start(exec_with_signal_pending), 1);
		pause();
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

#define PLAIN(test) cmocka_unit_test_teardown(test, rig_finish)

int main(int count, __attribute__((unused)) char **arguments)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lack_of_memory_is_not_told_as_a_lack_of_signals),
		PLAIN(it_moves_when_the_game_takes_its_signal_and_stops_when_none_is_left),
		PLAIN(a_game_that_resets_all_its_signals_lives_and_is_still_sampled),
		PLAIN(threads_that_would_be_handed_the_signal_get_none),
		PLAIN(a_thread_that_blocks_the_signal_later_loses_its_timer),
		PLAIN(a_signal_that_is_pending_when_it_stops_is_harmless),
		PLAIN(a_signal_that_is_pending_at_an_exec_is_harmless),
	};

	mask_all(SIG_UNBLOCK);
	if (count > 1) {
		spin_for(5 * PERIOD_NS);
		return 0;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
