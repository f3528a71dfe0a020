/* Finds when no queue of the GPU had a batch running, and why. Starts zeroed. */
#pragma once

#include "core/frames/pending.h"
#include "core/gpu/gpu_totals.h"

struct idle_meter {
	int64_t gap_ns; /* The length of the gap that was open at the end of the last frame. */
	int64_t uncalibrated_until_ns;
	bool is_calibrated;
	unsigned frames_in_doubt;
	struct intervals running, submitted; /* `submitted` covers each batch from its submit to its end. */
};

void idle_meter_add_batch(struct idle_meter *meter, const struct gpu_batch *batch);
/* For every frame, in order. Leaves `idle` as it is unless the frame's idle time is known. */
void idle_meter_add_frame(struct idle_meter *meter, const struct pending *pending, const struct frame *frame,
                          bool is_timed, struct gpu_idle *idle);
