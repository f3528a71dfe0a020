/* Notices when the whole process has been stopped, by a signal, a debugger or a suspend: our own thread then wakes late
 * for a reason other than a busy processor. One thread, either side of its sleep. Starts zeroed. */
#pragma once

#include <stdbool.h>

#include "base/intervals.h"

struct stop_detector {
	int64_t woke_at_ns, slept_at_ns, suspended_ns;
	long switches, faults;
};

/* Whether the thread stood still while it was awake, and if so about when. That was a stop only if every other thread
 * was woken by it too: reading /proc can block as well. */
bool stops_before_sleep(struct stop_detector *detector, struct interval *standstill);
/* Whether the process was stopped, and if so about when. */
bool stops_after_sleep(struct stop_detector *detector, int64_t deadline_ns, struct interval *stop);
