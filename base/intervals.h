/* A set of stretches of time, kept as their union. Starts zeroed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define INTERVALS_MAX 1024

struct interval {
	int64_t start_ns, end_ns;
};

struct intervals {
	size_t count;
	struct interval at[INTERVALS_MAX]; /* In order, and apart. */
};

/* In any order, though fastest in order. When the set is full, its smallest gap is closed. */
void intervals_add(struct intervals *set, int64_t start_ns, int64_t end_ns);
void intervals_forget_before(struct intervals *set, int64_t at_ns);
/* How much of the stretch lies in the set. */
int64_t intervals_overlap_ns(const struct intervals *set, int64_t start_ns, int64_t end_ns);
