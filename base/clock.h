/* Reads clocks, in nanoseconds. Any thread may call these functions; none allocates or waits. */
#pragma once

#include <time.h>

#include "base/units.h"

/* Returns ABSENT if the clock does not exist, such as the CPU clock of a thread that has ended. */
static inline int64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now) != 0)
		return ABSENT;
	return timespec_to_ns(now);
}

/* Reads a clock that always exists. */
static inline int64_t clock_read_sure_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_to_ns(now);
}

static inline int64_t clock_now_ns(void)
{
	return clock_read_sure_ns(CLOCK_MONOTONIC);
}

/* Makes a system call, unlike clock_now_ns. */
static inline int64_t clock_thread_cpu_ns(void)
{
	return clock_read_sure_ns(CLOCK_THREAD_CPUTIME_ID);
}
