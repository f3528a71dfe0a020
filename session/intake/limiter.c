#include "session/intake/limiter.h"

#include <errno.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "session/intake/intake.h"
#include "session/intake/timing.h"

/* The kernel may end a sleep late by the thread's timer slack. So the slack is lowered, and restored for the game. */
static void sleep_until(int64_t wake_ns)
{
	struct timespec wake = { (time_t)(wake_ns / NS_PER_S), (long)(wake_ns % NS_PER_S) };
	int slack_ns = prctl(PR_GET_TIMERSLACK, 0UL, 0UL, 0UL, 0UL);

	if (slack_ns > 1)
		prctl(PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL);
	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL) == EINTR) {
	}
	if (slack_ns > 1)
		prctl(PR_SET_TIMERSLACK, (unsigned long)slack_ns, 0UL, 0UL, 0UL);
}

void limiter_wait(struct pacer *pacer, int64_t interval_ns, bool is_alone)
{
	/* So that a game cannot outrun the limit by rebuilding its swapchain. */
	if (!pacer->released_ns && is_alone)
		pacer->released_ns = atomic_load_explicit(&intake.last_release_ns, memory_order_relaxed);

	struct pacer_plan plan = pacer_plan(pacer, interval_ns);
	struct pacer_wait wait = { .arrived_ns = clock_now_ns() };

	wait.woke_ns = wait.released_ns = wait.arrived_ns;
	if (wait.arrived_ns < plan.due_ns) {
		struct timing timing;

		timing_begin(&timing, CALL_PACING, "fps_limit");
		if (wait.arrived_ns < plan.wake_ns) {
			sleep_until(plan.wake_ns);
			wait.woke_ns = clock_now_ns();
		}
		do
			wait.released_ns = clock_now_ns();
		while (wait.released_ns < plan.due_ns);
		timing_end(&timing);
	}
	pacer_learn(pacer, interval_ns, &wait);
	atomic_store_explicit(&intake.last_release_ns, pacer->released_ns, memory_order_relaxed);
}
