/* The frame limiter's arithmetic: when a present may go, and how much of the wait is slept. Starts zeroed. */
#pragma once

#include "base/units.h"

/* Of each interval, at most this many thousandths are spun, on average. */
#define PACER_SPIN_PER_MILLE 12
/* An interval is never planned more than this much shorter than the target. */
#define PACER_CATCH_UP_NS (60 * NS_PER_US)

struct pacer {
	int64_t released_ns; /* The last present; 0 before the first. */
	int64_t debt_ns;     /* How far late wake-ups have put the presents behind schedule. */
	int64_t margin_ns;   /* How early to wake, so that nearly all wake-ups are on time. */
	int64_t credit_ns;   /* How much time may still be spent spinning. */
};

/* Sleep until `wake_ns`, if that is in the future, and spin until `due_ns`. */
struct pacer_plan {
	int64_t wake_ns, due_ns;
};

/* The times that were measured while following a plan. */
struct pacer_wait {
	int64_t arrived_ns, woke_ns, released_ns; /* With no sleep, `woke_ns` equals `arrived_ns`. */
};

struct pacer_plan pacer_plan(const struct pacer *pacer, int64_t interval_ns);
void pacer_learn(struct pacer *pacer, int64_t interval_ns, const struct pacer_wait *wait);
