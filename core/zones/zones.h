/* Zones as the analysis sums them up: the GPU's labels and passes, and the CPU zones of culprit.h. Zones of one name
 * under one parent are one. Plain values, as findings are. */
#pragma once

#include "core/cause.h"
#include "core/gpu/gpu_totals.h"
#include "core/input/gpu_step.h"

/* The limit for each tree. Past it, new names are grouped as "(others)". */
#define ZONES_MAX 512
#define ZONE_DEPTH_MAX 32
#define SLOW_FRAME_ZONES_MAX 32

enum zone_kind {
	ZONE_LABEL,
	ZONE_PASS,
	ZONE_CPU,
};

/* All figures except `self_ns` include the zone's descendants. */
struct zone {
	char name[ZONE_NAME_BYTES]; /* Plain text. */
	enum zone_kind kind;
	uint32_t depth;         /* From 0. Its parent is the last zone before it that is less deep. */
	uint64_t calls, frames; /* The frames in which it ran. */
	int64_t total_ns, self_ns, max_ns;
	union {
		struct {
			/* From submit to the zone's start, over the calls that ran on a calibrated clock. */
			int64_t delay_ns;
			uint64_t delayed_calls;
			/* With no idle time. `commands.recording_ns` is the CPU time spent recording it. */
			struct gpu_totals totals;
		} gpu;
		struct {
			struct parts parts; /* Its time: `cpu` is all the running, and the rest what it waited for. */
			int64_t running_ns;
			uint64_t messages, allocations, allocated_bytes;
		} cpu;
	};
};

/* One tree over the run, depth first, and among siblings the heaviest first. */
struct zone_table {
	uint64_t frames;  /* The frames that the table covers. */
	int64_t whole_ns; /* What the outermost zones are shares of: those frames' GPU time, or their length. */
	uint64_t dropped; /* Calls that were past a limit or not timed, and count as their parents' own time. */
	size_t count;
	struct zone zones[];
};

/* A GPU zone in one slow frame. */
struct frame_zone {
	char name[ZONE_NAME_BYTES];
	uint32_t depth;
	uint32_t calls;
	int64_t total_ns, self_ns;
	int64_t usual_ns; /* Its total in an ordinary frame; 0 for a zone that is new. */
};
