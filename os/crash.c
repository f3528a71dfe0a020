/* The handlers that Culprit has displaced form a chain, and each link has its own entry point. A library that calls or
 * restores the previous handler therefore reaches the link below its own, and never the top again.
 *
 * A signal that reaches the default action is certainly a crash. A signal that goes to a handler may be part of normal
 * running, but if that handler exits, there is no later chance to report. So the first such signal is reported before
 * the handler runs, unless it looks deliberate. */
#include "os/crash.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"

#define LINKS_MAX 8
#define REPORT_WAIT_NS (2 * NS_PER_S)
#define HANDLER_RUN_NS (5 * NS_PER_S)
#define STACK_REACH_BYTES 65536

#if defined(__x86_64__)
#define INSTRUCTION_OF(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define STACK_OF(context) ((context)->uc_mcontext.gregs[REG_RSP])
#elif defined(__i386__)
#define INSTRUCTION_OF(context) ((context)->uc_mcontext.gregs[REG_EIP])
#define STACK_OF(context) ((context)->uc_mcontext.gregs[REG_ESP])
#else
#define INSTRUCTION_OF(context) ((context)->uc_mcontext.pc)
#define STACK_OF(context) ((context)->uc_mcontext.sp)
#endif

struct link {
	struct sigaction action;
	_Atomic bool recovers;
	_Atomic bool has_run_once; /* The handler has SA_RESETHAND, and has run. */
	_Atomic bool moved;        /* The handler has installed itself again, higher up the chain. */
};

static struct chain {
	struct link links[LINKS_MAX];
	int count;
	bool given_up;
} chains[SIGSEGV + 1];

static const int fatal_signals[] = { SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV };
static const struct sigaction default_action = { .sa_handler = SIG_DFL };

static void (*_Atomic callback)(const struct crash *crash);
static _Atomic pid_t installer;
static _Atomic bool guessed, certain;
/* The uncertain crash that was reported. `guessed_tid` is cleared when the game's handler recovers. */
static _Atomic int32_t guessed_tid;
static uintptr_t guessed_address;
static int64_t guessed_ns;
static _Atomic int32_t reporting_tid;
static struct eventcount reported;

static int link_of(const struct sigaction *action);

/* A second crashing thread waits here, so that it does not end the process during the first thread's report. */
static void await_report(int32_t tid)
{
	int64_t deadline_ns = clock_now_ns() + REPORT_WAIT_NS;

	for (;;) {
		uint32_t sequence = eventcount_sequence(&reported);
		int32_t reporter = reporting_tid;

		if (!reporter || reporter == tid || clock_now_ns() >= deadline_ns)
			return;
		eventcount_wait(&reported, sequence, deadline_ns);
	}
}

static bool is_fault(const siginfo_t *info)
{
	return info && info->si_code > 0;
}

static void report(int signal, const siginfo_t *info, const ucontext_t *context, bool is_certain)
{
	void (*on_crash)(const struct crash *) = callback;

	if (!on_crash || getpid() != installer)
		return;

	int errno_before = errno;
	struct crash crash = { signal, (int32_t)syscall(SYS_gettid), context ? (uintptr_t)INSTRUCTION_OF(context) : 0,
		                   is_certain };
	int32_t nobody = 0;

	if (atomic_compare_exchange_strong(&reporting_tid, &nobody, crash.tid)) {
		/* After the game's handler has run, the same crash returns as the same fault or as a raised signal. */
		bool is_known = crash.tid == guessed_tid && clock_now_ns() - guessed_ns < HANDLER_RUN_NS &&
		                (crash.address == guessed_address || !is_fault(info));

		if (!certain && !is_known && (is_certain || !atomic_exchange(&guessed, true))) {
			guessed_tid = crash.tid;
			guessed_address = crash.address;
			on_crash(&crash);
			guessed_ns = clock_now_ns();
		}
		if (is_certain)
			certain = true;
		reporting_tid = 0;
		eventcount_notify(&reported);
	} else {
		await_report(crash.tid);
	}
	errno = errno_before;
}

/* Games protect pages on purpose, to track writes or stop threads. A fault near the stack pointer is an overflow. */
static bool looks_deliberate(int signal, const siginfo_t *info, const ucontext_t *context)
{
	if (signal != SIGSEGV || !info || !context || info->si_code != SEGV_ACCERR)
		return false;
	return (uintptr_t)info->si_addr - (uintptr_t)STACK_OF(context) + STACK_REACH_BYTES > 2 * STACK_REACH_BYTES;
}

/* The signal stays pending until the handler returns, so a core dump shows the game's registers and siginfo. */
static void take_default_action(int signal, siginfo_t *info)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, signal);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
	sigaction(signal, &default_action, NULL);
	if (!info || syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal, info) != 0)
		raise(signal);
}

/* Returns the next handler to call from entry point `index`, or NULL for the default action. */
static struct link *next_link(struct chain *chain, int index, const ucontext_t *context)
{
	for (int i = 0; context && i <= index; i++)
		if (context->uc_link == (void *)&chain->links[i])
			index = i - 1;
	while (index >= 0 && chain->links[index].moved)
		index--;
	if (index < 0)
		return NULL;

	struct link *link = &chain->links[index];

	if (link->action.sa_handler == SIG_DFL ||
	    ((link->action.sa_flags & SA_RESETHAND) && atomic_exchange(&link->has_run_once, true)))
		return NULL;
	return link;
}

/* uc_link, which the kernel clears and never reads, marks the running link. If it calls back, it is not run again. */
static void call_link(struct link *link, int signal, siginfo_t *info, ucontext_t *context)
{
	ucontext_t *before = context ? context->uc_link : NULL;

	if (context)
		context->uc_link = (void *)link;
	if (link->action.sa_flags & SA_SIGINFO)
		link->action.sa_sigaction(signal, info, context);
	else
		link->action.sa_handler(signal);
	if (context)
		context->uc_link = before;
}

static void handle(int index, int signal, siginfo_t *info, ucontext_t *context)
{
	struct link *link = next_link(&chains[signal], index, context);
	struct sigaction now;

	if (!link) {
		report(signal, info, context, true);
		take_default_action(signal, info);
		return;
	}
	/* abort() ends the process whatever its handler does. */
	if (signal == SIGABRT ||
	    (!link->recovers && (!guessed || reporting_tid) && !looks_deliberate(signal, info, context)))
		report(signal, info, context, signal == SIGABRT);
	call_link(link, signal, info, context);
	if (sigaction(signal, NULL, &now) != 0)
		return;
	if (now.sa_handler == SIG_DFL) {
		report(signal, info, context, true);
	} else if (link_of(&now) >= index && !link->has_run_once) {
		link->recovers = true;
		guessed_tid = 0;
	}
}

#define ENTRY(index) \
	static void entry_##index(int signal, siginfo_t *info, void *context) \
	{ \
		handle(index, signal, info, context); \
	}

ENTRY(0)
ENTRY(1)
ENTRY(2)
ENTRY(3)
ENTRY(4)
ENTRY(5)
ENTRY(6)
ENTRY(7)

static void (*const entries[LINKS_MAX])(int, siginfo_t *, void *) = {
	entry_0, entry_1, entry_2, entry_3, entry_4, entry_5, entry_6, entry_7,
};

/* Returns the index of Culprit's entry point that the action uses, or -1 for any other handler. */
static int link_of(const struct sigaction *action)
{
	for (int i = 0; i < LINKS_MAX; i++)
		if (action->sa_sigaction == entries[i])
			return i;
	return -1;
}

static bool takes_faults_in_normal_running(const char *module)
{
	static const char *const runtimes[] = { "ntdll.", "libmono", "libcoreclr.", "libjvm.", "libjsig." };

	return text_starts_with_any(module, runtimes, COUNT_OF(runtimes));
}

/* The entry point copies the displaced handler's mask and flags, so that handler runs as the kernel would run it. */
static void displace(int signal, int index, const struct sigaction *found)
{
	struct sigaction ours = *found, displaced;

	ours.sa_sigaction = entries[index];
	ours.sa_flags = SA_SIGINFO | (found->sa_handler == SIG_DFL ? SA_ONSTACK : found->sa_flags & ~SA_RESETHAND);
	if (sigaction(signal, &ours, &displaced) == 0 && displaced.sa_handler != found->sa_handler)
		sigaction(signal, &displaced, NULL);
}

/* Logs once for each module, however many signals it handles and however often it replaces the handler. */
static void name_replacer(const char *module)
{
	static char named[LINKS_MAX][64];

	for (size_t i = 0; i < COUNT_OF(named) && strcmp(named[i], module) != 0; i++) {
		if (!named[i][0]) {
			memcpy(named[i], module, MIN(strlen(module), sizeof(named[i]) - 1));
			log_problem("%s replaced the crash handler; Culprit's is back in front, and passes signals on to it",
			            module);
			return;
		}
	}
}

static void go_in_front(int signal, bool was_installed)
{
	struct chain *chain = &chains[signal];
	char module[64] = "code in no file";
	struct sigaction found;
	uint64_t offset;

	if (chain->given_up || sigaction(signal, NULL, &found) != 0 || found.sa_handler == SIG_IGN)
		return;
	if (link_of(&found) >= 0) {
		chain->count = link_of(&found) + 1;
		return;
	}
	if (found.sa_handler != SIG_DFL) {
		crash_locate((uintptr_t)found.sa_handler, module, sizeof(module), &offset);
		for (int i = 0; i < chain->count; i++)
			if (chain->links[i].action.sa_handler == found.sa_handler)
				chain->links[i].moved = true;
	} else if (chain->count && chain->links[chain->count - 1].action.sa_handler == SIG_DFL) {
		chain->count--;
	}
	if (chain->count == LINKS_MAX) {
		chain->given_up = true;
		log_problem("the crash handler is off for signal %d: it keeps being replaced", signal);
		return;
	}

	struct link *link = &chain->links[chain->count];

	link->action = found;
	link->recovers = takes_faults_in_normal_running(module);
	link->has_run_once = false;
	link->moved = false;
	displace(signal, chain->count++, &found);
	if (was_installed && found.sa_handler != SIG_DFL)
		name_replacer(module);
}

void crash_install(void (*on_crash)(const struct crash *crash))
{
	if (callback)
		return;
	installer = getpid();
	callback = on_crash;
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		go_in_front(fatal_signals[i], false);
}

void crash_guard(void)
{
	for (size_t i = 0; callback && i < COUNT_OF(fatal_signals); i++)
		go_in_front(fatal_signals[i], true);
}

/* The links below the top stay as they are, since libraries may still call them. */
void crash_uninstall(void)
{
	callback = NULL;
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
		struct chain *chain = &chains[fatal_signals[i]];
		struct sigaction found;
		int index = sigaction(fatal_signals[i], NULL, &found) == 0 ? link_of(&found) : -1;

		if (index < 0)
			continue;
		while (index > 0 && chain->links[index].moved)
			index--;

		const struct link *link = &chain->links[index];

		sigaction(fatal_signals[i], link->has_run_once ? &default_action : &link->action, NULL);
		chain->count = index;
	}
}
