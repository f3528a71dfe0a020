/* A set of time intervals, stored as their union. Starts zeroed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define INTERVALS_MAX 1024

struct interval {
	int64_t start_ns, end_ns;
};

struct intervals {
	size_t count;
	struct interval at[INTERVALS_MAX]; /* Sorted and disjoint. */
};

/* Intervals may come in any order, but ascending order is fastest. A full set first closes its smallest gap. */
void intervals_add(struct intervals *set, int64_t start_ns, int64_t end_ns);
void intervals_forget_before(struct intervals *set, int64_t at_ns);
/* Returns how much of the given interval lies in the set. */
int64_t intervals_overlap_ns(const struct intervals *set, int64_t start_ns, int64_t end_ns);
