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
/* Counters wrap, so the shorter way round is taken for the true one. It may be negative. */
double gpu_clock_between_ns(const struct gpu_clock *clock, uint64_t from_ticks, uint64_t to_ticks);

/* When a batch ran. It began after it was submitted and had ended by `now_ns`, which is all there is to go by where
 * the driver cannot calibrate: the length is then still exact, and the start an estimate. */
struct interval gpu_clock_place(struct gpu_clock *clock, uint64_t start_ticks, uint64_t end_ticks, int64_t submitted_ns,
                                int64_t now_ns);
