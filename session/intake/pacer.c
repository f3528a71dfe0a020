/* A present is due one interval after the last. At 100 fps, in ms:
 *
 *     arrives  4     14     24     55     59
 *     goes     10    20.1   30.04  55     65
 *
 * The second present woke 0.1 ms late. The limiter caused that, so later presents make it up in steps too small to see,
 * and the mean rate holds. The fourth was the game's own slow frame: it goes at once, and the schedule restarts. */
#include "session/intake/pacer.h"

#include "base/macros.h"

#define DEBT_MAX_NS (10 * NS_PER_MS)
#define MARGIN_MAX_NS NS_PER_MS
/* One very late wake-up does not predict the next, so the margin rises by at most this much at a time. */
#define MARGIN_RISE_NS (50 * NS_PER_US)
#define MARGIN_MEMORY_FRAMES 512

static int64_t catch_up_ns(const struct pacer *pacer, int64_t interval_ns)
{
	return MIN(pacer->debt_ns, MIN(PACER_CATCH_UP_NS, interval_ns / 16));
}

struct pacer_plan pacer_plan(const struct pacer *pacer, int64_t interval_ns)
{
	int64_t due_ns = pacer->released_ns ? pacer->released_ns + interval_ns - catch_up_ns(pacer, interval_ns) : 0;

	return (struct pacer_plan){ .wake_ns = due_ns - MIN(pacer->margin_ns, pacer->credit_ns), .due_ns = due_ns };
}

static void learn_margin(struct pacer *pacer, int64_t overslept_ns)
{
	if (overslept_ns > pacer->margin_ns)
		pacer->margin_ns = MIN(MIN(overslept_ns, pacer->margin_ns + MARGIN_RISE_NS), MARGIN_MAX_NS);
	else
		pacer->margin_ns -= pacer->margin_ns / MARGIN_MEMORY_FRAMES;
}

void pacer_learn(struct pacer *pacer, int64_t interval_ns, const struct pacer_wait *wait)
{
	struct pacer_plan plan = pacer_plan(pacer, interval_ns);
	int64_t owed_ns = pacer->debt_ns - catch_up_ns(pacer, interval_ns) + wait->released_ns - plan.due_ns;
	int64_t spun_ns = MAX(plan.due_ns - wait->woke_ns, 0);

	if (wait->arrived_ns < plan.wake_ns)
		learn_margin(pacer, wait->woke_ns - plan.wake_ns);
	pacer->debt_ns = wait->arrived_ns < plan.due_ns ? MIN(owed_ns, DEBT_MAX_NS) : 0;
	pacer->credit_ns = CLAMP(pacer->credit_ns - spun_ns + interval_ns * PACER_SPIN_PER_MILLE / 1000, 0, MARGIN_MAX_NS);
	pacer->released_ns = wait->released_ns;
}
