/* What the layer reports of the inside of a GPU batch: the edges of its zones, in the order of their execution.
 *
 * Steps cut a batch into stretches. Each step describes the stretch that it ends, which belongs to the innermost zone
 * that was open before it. A label may end in a later batch, or never, so edges are paired in core/. */
#pragma once

#include "core/input/commands.h"
#include "core/input/counters.h"

#define ZONE_NAME_BYTES 96

enum gpu_step_kind {
	STEP_LABEL,
	STEP_LABEL_END,
	STEP_PASS, /* A suspended pass and its resumptions are one. */
	STEP_PASS_END,
	STEP_QUEUE_LABEL, /* Queue labels come first in the batch that follows them. */
	STEP_QUEUE_LABEL_END,
	STEP_PLAIN, /* Only ends a stretch, as at the end of a command buffer. */
};

struct gpu_step {
	enum gpu_step_kind kind;
	const char *name; /* The name of the zone that it opens. Untrusted, and valid only during the call. */
	uint64_t pixels;  /* Of a pass that it opens: its render area, times its layers or views. */
	/* On the monotonic clock, or ABSENT if no timestamp could be written. A zone with an ABSENT edge is not timed, and
	 * its stretches go to its parent. */
	int64_t at_ns;

	struct command_counts counts;
	int64_t recording_ns; /* CPU time. 0 when the buffer runs again without having been recorded again. */
	/* NULL if the stretch had nothing to count. A counter outside `measured` is unknown for the stretch, and so also
	 * for its zones and its frame. */
	const struct counter_values *counters;
};
