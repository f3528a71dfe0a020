#include "os/sampler/timer.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "os/proc_text.h"
#include "os/process.h"
#include "os/sampler/timer_signal.h"

#define EXAMINE_EVERY_NS (40 * NS_PER_MS)
/* A thread begins with every signal blocked, and the C library blocks them for moments later. */
#define REFUSALS_TO_BELIEVE 3

enum openness {
	SIGNAL_OPEN,
	SIGNAL_SEEMS_OPEN, /* The thread is running, and may be just leaving a call that swapped its mask. */
	SIGNAL_BLOCKED,
	SIGNAL_AWAITED, /* In a call that would hand the signal to the game, or fail because of it. */
};

/* From Linux 5.10 such a timer fires only on the way back to user code, so it can break no system call. */
static bool kernel_defers_timers(void)
{
	struct utsname system;

	return uname(&system) == 0 && strverscmp(system.release, "5.10") >= 0;
}

const char *timers_start(struct timer_sampler *timers, struct sampling *sampling)
{
	if (process_is_wine())
		return "timers are unsafe under Wine";
	if (!kernel_defers_timers())
		return "timers would interrupt the game's sleeps before Linux 5.10";
	if (!timer_signal_can_copy())
		return "timers cannot copy stacks, since process_vm_readv is refused";
	if (!timer_signal_reserve())
		return "timers ran out of memory";
	*timers = (struct timer_sampler){ .period_ns = sampling->period_ns };
	timers->signal = timer_signal_claim(timers->period_ns);
	TEXT_COPY_PLAIN(sampling->no_events_because, "the sampler uses timers, and counters need perf events");
	return timers->signal ? NULL : "timers have no free signal";
}

void timers_stop(const struct timer_sampler *timers)
{
	if (timers->signal)
		timer_signal_release(timers->signal);
}

void timers_release(struct sampled_thread *thread)
{
	if (thread->timer.is_armed)
		timer_delete(thread->timer.id);
	thread->timer.is_armed = thread->timer.seemed_open = false;
}

static void set_period(const struct timer_sampler *timers, const struct sampled_thread *thread)
{
	struct timespec period = { .tv_sec = timers->period_ns / NS_PER_S, .tv_nsec = timers->period_ns % NS_PER_S };

	timer_settime(thread->timer.id, 0, &(struct itimerspec){ period, period }, NULL);
}

static void arm(struct timer_sampler *timers, struct sampled_thread *thread)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
		                      .sigev_signo = timers->signal,
		                      .sigev_value.sival_int = thread->tid,
		                      ._sigev_un._tid = thread->tid };

	thread->timer.is_armed = timer_create(tasks_cpu_clock(thread->tid), &event, &thread->timer.id) == 0;
	if (thread->timer.is_armed) {
		set_period(timers, thread);
	} else if (errno != EINVAL && !timers->told_of_shortage) {
		log_problem(
			"the profile lacks some threads, whose samples count as lost: no timer could be had (see ulimit -i)");
		timers->told_of_shortage = true;
	}
}

/* While a thread is in one of these, /proc shows the call's mask in place of the thread's. */
static bool swaps_mask(const struct tasks *tasks, const struct syscall_state *state)
{
	uintptr_t mask = 0;

	switch (state->number) {
#ifdef SYS_ppoll_time64
	case SYS_ppoll_time64:
#endif
	case SYS_ppoll:
		return state->arguments[3];
#ifdef SYS_pselect6_time64
	case SYS_pselect6_time64:
#endif
	case SYS_pselect6:
		tasks_peek(tasks, state->arguments[5], &mask, sizeof(mask));
		return mask;
#ifdef SYS_epoll_pwait2
	case SYS_epoll_pwait2:
#endif
	case SYS_epoll_pwait:
		return state->arguments[4];
#ifdef SYS_rt_sigtimedwait_time64
	case SYS_rt_sigtimedwait_time64:
#endif
	case SYS_rt_sigtimedwait:
	case SYS_rt_sigsuspend:
		return true;
	default:
		return false;
	}
}

static enum openness examine(struct roster *roster, const struct sampled_thread *thread, int signal)
{
	const char *text = tasks_read(&roster->tasks, thread->tid, TASK_STATUS, false);
	const char *mask = text ? strstr(text, "\nSigBlk:") : NULL;
	struct syscall_state state;

	if (!mask || strtoull(mask + strlen("\nSigBlk:"), NULL, 16) >> (signal - 1) & 1)
		return SIGNAL_BLOCKED;
	text = tasks_read(&roster->tasks, thread->tid, TASK_SYSCALL, false);
	if (!text || !proc_parse_syscall(text, &state) || state.number == SYSCALL_RUNNING)
		return SIGNAL_SEEMS_OPEN;
	if (swaps_mask(&roster->tasks, &state))
		return SIGNAL_AWAITED;
	return clock_read_ns(tasks_cpu_clock(thread->tid)) == thread->cpu_ns ? SIGNAL_OPEN : SIGNAL_SEEMS_OPEN;
}

static void disarm(const struct timer_sampler *timers, struct roster *roster, struct sampled_thread *blocker)
{
	timers_release(blocker);
	timer_signal_discard(timers->signal);
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->timer.is_armed)
			set_period(timers, thread);
}

/* A mask changes only while its thread runs, and a sample shows that the signal gets through. */
static bool is_due(const struct sampled_thread *thread, int64_t now_ns)
{
	const struct thread_timer *timer = &thread->timer;

	if (timer->waits_for_signals)
		return false;
	if (!timer->examined_ns || (timer->seemed_open && !timer->is_armed))
		return true;
	if (thread->cpu_ns == timer->examined_cpu_ns)
		return false;
	if (!timer->is_armed && timer->refusals < REFUSALS_TO_BELIEVE)
		return true;
	return now_ns - MAX(timer->examined_ns, thread->sampled_ns) >= EXAMINE_EVERY_NS;
}

void timers_tend(struct timer_sampler *timers, struct roster *roster, struct sampled_thread *thread, struct sink *sink)
{
	struct thread_timer *timer = &thread->timer;

	if (!timer->is_armed) {
		thread->unsampled_ns += thread->ran_ns;
		sink->lost += thread->unsampled_ns / timers->period_ns;
		thread->unsampled_ns %= timers->period_ns;
	}
	if (!timers->signal || !is_due(thread, sink->now_ns))
		return;

	enum openness openness = examine(roster, thread, timers->signal);
	bool is_refused = openness == SIGNAL_BLOCKED || openness == SIGNAL_AWAITED;

	if (is_refused && timer->is_armed)
		disarm(timers, roster, thread);
	else if (!is_refused && !timer->is_armed && (openness == SIGNAL_OPEN || timer->seemed_open))
		arm(timers, thread);
	timer->seemed_open = openness == SIGNAL_SEEMS_OPEN;
	timer->waits_for_signals = openness == SIGNAL_AWAITED;
	timer->refusals = is_refused ? MIN(timer->refusals + 1, REFUSALS_TO_BELIEVE) : 0;
	timer->examined_ns = sink->now_ns;
	timer->examined_cpu_ns = thread->cpu_ns;
	if ((timer->refusals == REFUSALS_TO_BELIEVE || timer->waits_for_signals) && !timers->told_of_blocking) {
		log_problem("the profile lacks the threads that block or wait for signals, as drivers' do: only perf events "
		            "can sample them, and their samples count as lost");
		timers->told_of_blocking = true;
	}
}

static void move_to_another_signal(struct timer_sampler *timers, struct roster *roster)
{
	int taken = timers->signal;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++) {
		timers_release(thread);
		thread->timer.examined_ns = 0;
	}
	timers->signal = timer_signal_claim(timers->period_ns);
	/* The game only put back the default action. */
	if (timers->signal == taken)
		return;
	if (timers->signal)
		log_problem("the game took signal %d, so the sampler has moved to %d", taken, timers->signal);
	else
		log_problem("the profile ends here: the game took signal %d, and no other is free", taken);
}

struct relay {
	struct roster *roster;
	const struct sink *sink;
};

static void relay_snapshot(void *context, const struct snapshot *snapshot)
{
	const struct relay *relay = context;
	struct sampled_thread *thread = roster_find(relay->roster, snapshot->sample.tid);

	if (thread)
		thread->sampled_ns = snapshot->sample.at_ns;
	relay->sink->visit(relay->sink->context, snapshot);
}

void timers_drain(struct timer_sampler *timers, struct roster *roster, struct sink *sink)
{
	struct relay relay = { roster, sink };
	struct sink relayed = { relay_snapshot, &relay, sink->now_ns, 0 };

	if (timers->signal && !timer_signal_is_ours(timers->signal))
		move_to_another_signal(timers, roster);
	timer_signal_drain(&relayed);
	sink->lost += relayed.lost;
}
