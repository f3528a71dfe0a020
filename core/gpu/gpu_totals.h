/* What the GPU was given and what it did, summed over one frame or many. Plain values. Starts zeroed. */
#pragma once

#include <stddef.h>

#include "core/input/commands.h"
#include "core/input/counters.h"

#define GPU_GAP_NS 500000
/* Command counts, counters, and what is derived from them. */
#define GPU_READINGS_MAX (COUNTERS_MAX + 12)

/* The time in which no queue ran a batch. Known only on calibrated clocks. */
struct gpu_idle {
	uint64_t frames;    /* The frames in which idle time was measured. */
	int64_t starved_ns; /* Nothing had been submitted. */
	int64_t queued_ns;  /* A batch had been submitted, and waited. */
	uint64_t gaps;      /* Longer than GPU_GAP_NS. */
	int64_t longest_ns;
	/* From submit to start. */
	uint64_t batches;
	int64_t delay_ns, longest_delay_ns;
};

struct gpu_totals {
	struct gpu_idle idle;
	uint64_t counted_frames; /* The frames that `commands` covers. */
	struct command_totals commands;
	const struct counter_list *counter_list; /* NULL with no counters. */
	struct counter_sum counters[COUNTERS_MAX];
};

struct gpu_reading {
	const struct counter *counter; /* Lives for ever. */
	double value;                  /* For a counter that adds up, the mean per frame. */
};

void command_totals_add(struct command_totals *sum, const struct command_totals *more);
void gpu_totals_add(struct gpu_totals *sum, const struct gpu_totals *more);

/* Lists all that was measured, grouped by category: "Commands", "Pipeline", the driver's own, and last "Derived".
 * Returns the number of readings. */
size_t gpu_totals_read(const struct gpu_totals *totals, struct gpu_reading readings[GPU_READINGS_MAX]);
