/* Detects that the whole process was stopped by a signal, a debugger or a suspend. The calling thread then wakes late
 * for a reason other than a busy processor. One thread calls these before and after each sleep. Starts zeroed. */
#pragma once

#include <stdbool.h>

#include "base/intervals.h"

struct stop_detector {
	int64_t woke_at_ns, slept_at_ns, suspended_ns;
	long switches, faults;
};

/* Returns whether the thread was blocked while it should have been awake, and if so roughly when. That was a stop only
 * if it woke every other thread too, since reading /proc can also block. */
bool stops_before_sleep(struct stop_detector *detector, struct interval *standstill);
/* Returns whether the process was stopped during the sleep, and if so roughly when. */
bool stops_after_sleep(struct stop_detector *detector, int64_t deadline_ns, struct interval *stop);
