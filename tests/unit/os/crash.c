/* Each crash happens in a child, which leaves what it saw in shared memory. */
#include "os/crash.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/unit/unit.h"

#define PAGE_BYTES 4096
#define HANDLER_STATUS 42

static struct seen {
	_Atomic int reports, reports_ended, handler_calls, library_calls, lines;
	struct crash crash;
	pid_t pid;
	void *fault_address;
	bool was_masked;
	struct log_line line;
} * seen;

static char *volatile unmapped = (char *)16; /* NOLINT(performance-no-int-to-ptr) */
static char *page;
static struct sigaction before_library;
static sigjmp_buf resume;

static void on_crash(const struct crash *crash)
{
	seen->crash = *crash;
	seen->reports++;
	nanosleep(&(struct timespec){ .tv_nsec = 20000000 }, NULL);
	seen->reports_ended++;
}

__attribute__((noinline)) static void fault(void)
{
	*(volatile char *)unmapped = 1;
}

static void take_signal(void (*handler)(int, siginfo_t *, void *), int flags, struct sigaction *before)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	sigaddset(&action.sa_mask, SIGUSR1);
	sigaction(SIGSEGV, &action, before);
}

/* Returns the signal that ended the child, or its exit status negated. */
static int play(void (*scene)(void))
{
	int status;

	memset(seen, 0, sizeof(*seen));

	pid_t child = fork();

	if (child == 0) {
		for (int number = 1; number < SIGSYS; number++)
			signal(number, SIG_DFL);
		prctl(PR_SET_DUMPABLE, 0);
		alarm(10);
		seen->pid = getpid();
		page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		scene();
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
}

static void expect(void (*scene)(void), int end, int reports)
{
	assert_int_equal(play(scene), end);
	assert_int_equal(seen->reports, reports);
	assert_int_equal(seen->reports_ended, reports);
}

static void handler_exits(int number, siginfo_t *info, __attribute__((unused)) void *context)
{
	sigset_t mask;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	seen->was_masked = sigismember(&mask, SIGUSR1) && sigismember(&mask, number);
	seen->fault_address = info->si_addr;
	_exit(HANDLER_STATUS);
}

#define HANDLER(name) \
	static void name(__attribute__((unused)) int number, __attribute__((unused)) siginfo_t *info, \
	                 __attribute__((unused)) void *context)

HANDLER(handler_returns)
{
	seen->handler_calls++;
}

HANDLER(handler_mends)
{
	seen->handler_calls++;
	if (info->si_addr == page)
		mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE);
	else
		signal(number, SIG_DFL);
}

HANDLER(handler_jumps)
{
	seen->handler_calls++;
	siglongjmp(resume, 1);
}

HANDLER(library_chains)
{
	seen->library_calls++;
	before_library.sa_sigaction(number, info, context);
}

HANDLER(library_restores)
{
	seen->library_calls++;
	sigaction(number, &before_library, NULL);
	raise(number);
}

static void plain_fault(void)
{
	crash_install(on_crash);
	fault();
}

TEST(a_fault_is_reported_with_its_place_and_still_kills)
{
	expect(plain_fault, SIGSEGV, 1);
	assert_int_equal(seen->crash.signal, SIGSEGV);
	assert_int_equal(seen->crash.tid, seen->pid);
	assert_in_range(seen->crash.address - (uintptr_t)fault, 0, 512);
}

static void aborts(void)
{
	crash_install(on_crash);
	abort();
}

static void is_sent_a_signal(void)
{
	crash_install(on_crash);
	kill(getpid(), SIGBUS);
}

TEST(signals_that_would_not_come_again_still_kill)
{
	expect(aborts, SIGABRT, 1);
	expect(is_sent_a_signal, SIGBUS, 1);
}

static void overflows_its_stack(void)
{
	static char other_stack[65536];

	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	crash_install(on_crash);
	for (;;)
		*(volatile char *)__builtin_alloca(1024) = 1;
}

TEST(a_stack_overflow_is_reported_on_the_games_other_stack)
{
	expect(overflows_its_stack, SIGSEGV, 1);
}

static void *fault_on_thread(void *nothing)
{
	fault();
	return nothing;
}

static void faults_on_two_threads(void)
{
	pthread_t thread;

	crash_install(on_crash);
	pthread_create(&thread, NULL, fault_on_thread, NULL);
	fault();
}

TEST(a_second_crash_waits_for_the_first_ones_report)
{
	expect(faults_on_two_threads, SIGSEGV, 1);
}

static void has_a_handler_that_exits(void)
{
	take_signal(handler_exits, 0, NULL);
	plain_fault();
}

static void has_a_handler_for_one_use(void)
{
	take_signal(handler_returns, SA_RESETHAND, NULL);
	plain_fault();
}

TEST(the_earlier_handler_runs_as_it_asked_to)
{
	expect(has_a_handler_that_exits, -HANDLER_STATUS, 1);
	assert_ptr_equal(seen->fault_address, unmapped);
	assert_true(seen->was_masked);
	expect(has_a_handler_for_one_use, SIGSEGV, 1);
	assert_int_equal(seen->handler_calls, 1);
}

static void watches_writes(void)
{
	take_signal(handler_mends, 0, NULL);
	crash_install(on_crash);
	for (int i = 0; i < 100; i++) {
		mprotect(page, PAGE_BYTES, PROT_NONE);
		*(volatile char *)page = 1;
	}
}

static void watches_writes_then_crashes(void)
{
	watches_writes();
	fault();
}

TEST(faults_on_protected_pages_are_no_crash_but_a_later_one_is)
{
	expect(watches_writes, 0, 0);
	assert_int_equal(seen->handler_calls, 100);
	expect(watches_writes_then_crashes, SIGSEGV, 1);
}

static void jumps_out_of_faults(void)
{
	take_signal(handler_jumps, 0, NULL);
	crash_install(on_crash);
	sigsetjmp(resume, 1);
	if (seen->handler_calls < 100)
		fault();
}

TEST(a_wrong_guess_is_made_only_once)
{
	expect(jumps_out_of_faults, 0, 1);
}

static void (*library)(int, siginfo_t *, void *);
static int replacements;

static void is_replaced(void)
{
	crash_install(on_crash);
	for (int i = 0; i < replacements; i++) {
		take_signal(library, 0, &before_library);
		crash_guard();
		crash_guard();
	}
	while (log_take(&seen->line))
		seen->lines++;
	fault();
}

TEST(a_library_that_replaces_us_is_named_once_and_called_once)
{
	for (int kind = 0; kind < 2; kind++) {
		library = kind ? library_restores : library_chains;
		for (replacements = 1; replacements <= 3; replacements++) {
			expect(is_replaced, SIGSEGV, 1);
			assert_int_equal(seen->library_calls, 1);
			assert_int_equal(seen->lines, 1);
			assert_non_null(strstr(seen->line.text, "test_crash"));
		}
	}
	library = handler_exits;
	expect(is_replaced, -HANDLER_STATUS, 1);
}

TEST(a_library_that_keeps_replacing_us_wins)
{
	library = library_chains;
	replacements = 8;
	expect(is_replaced, SIGSEGV, 1);
	assert_int_equal(seen->library_calls, 1);
	assert_non_null(strstr(seen->line.text, "keeps being replaced"));
}

static void is_replaced_again_just_before(void)
{
	crash_install(on_crash);
	take_signal(library_chains, 0, &before_library);
	crash_guard();
	take_signal(library_chains, 0, &before_library);
	fault();
}

TEST(a_loop_is_broken_even_before_the_guard_has_seen_it)
{
	expect(is_replaced_again_just_before, SIGSEGV, 1);
}

static void uninstalls(void)
{
	struct sigaction now;

	take_signal(handler_exits, 0, NULL);
	crash_install(on_crash);
	crash_uninstall();
	crash_guard();
	sigaction(SIGSEGV, NULL, &now);
	if (now.sa_sigaction == handler_exits)
		fault();
}

static void has_a_child_that_crashes(void)
{
	crash_install(on_crash);
	if (fork() == 0)
		fault();
	wait(NULL);
}

TEST(nothing_is_reported_once_uninstalled_or_from_a_child)
{
	expect(uninstalls, -HANDLER_STATUS, 0);
	expect(has_a_child_that_crashes, 0, 0);
}

TEST(an_address_is_located_as_the_loader_would)
{
	void *code = dlsym(RTLD_DEFAULT, "getppid");
	void *anonymous = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char module[64];
	uint64_t offset;
	Dl_info info;

	assert_true(dladdr(code, &info));
	assert_true(crash_locate((uintptr_t)code, module, sizeof(module), &offset));
	assert_memory_equal(module, "libc", 4);
	assert_int_equal(offset, (char *)code - (char *)info.dli_fbase);
	assert_false(crash_locate(0, module, sizeof(module), &offset));
	assert_false(crash_locate((uintptr_t)anonymous, module, sizeof(module), &offset));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fault_is_reported_with_its_place_and_still_kills),
		cmocka_unit_test(signals_that_would_not_come_again_still_kill),
		cmocka_unit_test(a_stack_overflow_is_reported_on_the_games_other_stack),
		cmocka_unit_test(a_second_crash_waits_for_the_first_ones_report),
		cmocka_unit_test(the_earlier_handler_runs_as_it_asked_to),
		cmocka_unit_test(faults_on_protected_pages_are_no_crash_but_a_later_one_is),
		cmocka_unit_test(a_wrong_guess_is_made_only_once),
		cmocka_unit_test(a_library_that_replaces_us_is_named_once_and_called_once),
		cmocka_unit_test(a_library_that_keeps_replacing_us_wins),
		cmocka_unit_test(a_loop_is_broken_even_before_the_guard_has_seen_it),
		cmocka_unit_test(nothing_is_reported_once_uninstalled_or_from_a_child),
		cmocka_unit_test(an_address_is_located_as_the_loader_would),
	};

	seen = mmap(NULL, sizeof(*seen), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
