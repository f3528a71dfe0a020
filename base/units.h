/* Time is integer nanoseconds until it is shown. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Stands for a time, size or count that was not measured. Floating-point values use NAN instead. */
#define ABSENT INT64_C(-1)

static inline int64_t timespec_to_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static inline double ns_to_ms(int64_t ns)
{
	return (double)ns / (double)NS_PER_MS;
}

static inline double ns_to_s(int64_t ns)
{
	return (double)ns / (double)NS_PER_S;
}
