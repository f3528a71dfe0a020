/* Finds the slow frames and the slowdowns of a series that has just been read. */
#pragma once

#include <math.h>

#include "recording/import/series.h"

/* About three years, which keeps sums of nanoseconds far from overflow. */
#define TIME_MAX_MS 1e11

static inline int64_t ms_to_ns(double ms)
{
	return llround(fmin(ms, TIME_MAX_MS) * (double)NS_PER_MS);
}

/* False if out of memory. */
bool series_judge(struct series *series);
