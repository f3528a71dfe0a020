/* Puts one queue's timestamps on the monotonic clock. */
#pragma once

#include <stdbool.h>

#include "base/intervals.h"

struct gpu_clock {
	double period_ns;
	uint64_t mask;
	/* One moment on both clocks. */
	uint64_t anchor_ticks;
	int64_t anchor_ns;
	bool calibrated;
};

void gpu_clock_init(struct gpu_clock *clock, double period_ns, unsigned valid_bits);
void gpu_clock_calibrate(struct gpu_clock *clock, uint64_t ticks, int64_t at_ns);
/* Timestamps wrap, so this returns the shorter of the two possible distances. It may be negative. */
double gpu_clock_between_ns(const struct gpu_clock *clock, uint64_t from_ticks, uint64_t to_ticks);

/* Returns when a batch ran. If the driver cannot calibrate, all that is known is that the batch ran between
 * `submitted_ns` and `now_ns`. Its length is then still exact, but its start is an estimate. */
struct interval gpu_clock_place(struct gpu_clock *clock, uint64_t start_ticks, uint64_t end_ticks, int64_t submitted_ns,
                                int64_t now_ns);
