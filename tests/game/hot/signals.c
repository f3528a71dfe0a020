/* Hazards for a sampler that sends signals. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "tests/game/hot/hot.h"

#define BURST_NS (3 * NS_PER_MS)
#define TICK_US 10000

typedef void (*signal_handler)(int number, siginfo_t *info, void *context);

static atomic_uint own_ticks, foreign_ticks, foreign_signals;

static void on_tick(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	if (info->si_code == SI_KERNEL)
		own_ticks++;
	else
		foreign_ticks++;
}

static void on_foreign_signal(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)info;
	(void)context;
	foreign_signals++;
}

static void handle(int number, signal_handler handler)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART };

	require(sigaction(number, &action, NULL) == 0, "set a signal handler");
}

static bool is_handled_by(int number, signal_handler handler)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == handler;
}

static void mask_ticks(int how)
{
	sigset_t ticks;

	sigemptyset(&ticks);
	sigaddset(&ticks, SIGPROF);
	pthread_sigmask(how, &ticks, NULL);
}

/* All threads inherit the mask, so that the game's own ticks disturb none of the other hazards. */
void start_own_profiler(void)
{
	const struct itimerval timer = { .it_interval.tv_usec = TICK_US, .it_value.tv_usec = TICK_US };

	mask_ticks(SIG_BLOCK);
	handle(SIGPROF, on_tick);
	require(setitimer(ITIMER_PROF, &timer, NULL) == 0, "start a profiling timer");
}

void count_own_ticks(struct hazard_counts *counts)
{
	struct itimerval timer;

	mask_ticks(SIG_UNBLOCK);
	burn(BURST_NS);
	getitimer(ITIMER_PROF, &timer);
	counts->events = own_ticks;
	counts->harms += atomic_exchange(&foreign_ticks, 0);
	counts->harms += !is_handled_by(SIGPROF, on_tick) || timer.it_interval.tv_usec != TICK_US;
}

/* Handles SIGURG, as a language's runtime does. A sampler would be left with the real-time signals, which kill by
 * default. */
void claim_urgent_signal(void)
{
	handle(SIGURG, on_foreign_signal);
}

void reset_signals(struct hazard_counts *counts)
{
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
		struct sigaction before;

		sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);
		counts->harms += before.sa_handler != SIG_DFL;
	}
	burn(BURST_NS);
	counts->harms += atomic_exchange(&foreign_signals, 0) + !is_handled_by(SIGURG, on_foreign_signal);
}

/* Refuses perf events as a sandbox does, for this thread and the threads that it creates. */
void refuse_perf_events(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT_OF(steps), steps }) == 0,
	        "filter system calls");
}

/* A sampler that finds no perf events must not make timers instead. */
void look_for_timers(struct hazard_counts *counts)
{
	FILE *timers = fopen("/proc/self/timers", "re");

	if (!timers)
		return;
	counts->harms += getc(timers) != EOF;
	fclose(timers);
}

void wait_for_any_signal(struct hazard_counts *counts)
{
	const struct timespec patience = { .tv_nsec = NS_PER_MS };
	const int own[] = { SIGTERM, SIGINT, SIGCHLD, SIGPROF };
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	for (size_t i = 0; i < COUNT_OF(own); i++)
		sigdelset(&all, own[i]);
	burn(BURST_NS);
	counts->harms += sigtimedwait(&all, NULL, &patience) >= 0 || errno != EAGAIN;
}

/* Each wait follows some work, so that a timer on CPU time may run out just as it begins. */
void sleep_poll_and_read(struct hazard_counts *counts)
{
	const struct itimerspec soon = { .it_value.tv_nsec = NS_PER_MS };
	struct pollfd timer = { .fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), .events = POLLIN };
	uint64_t expiries;

	require(timer.fd >= 0, "make a timer");
	burn(BURST_NS / 3);
	counts->harms += nanosleep(&soon.it_value, NULL) != 0;
	burn(BURST_NS / 3);
	counts->harms += poll(&timer, 1, 1) != 0;
	burn(BURST_NS / 3);
	timerfd_settime(timer.fd, 0, &soon, NULL);
	counts->harms += read(timer.fd, &expiries, sizeof(expiries)) != sizeof(expiries);
	close(timer.fd);
}
