/* What each thread and GPU queue did, call by call. Kept for slow frames and captures. Plain values. */
#pragma once

#include "core/findings.h"
#include "core/zones/zones.h"

#define SPAN_NAME_BYTES 43
#define BREAKDOWN_THREADS_MAX 8
#define BREAKDOWN_SPANS_MAX 64

enum span_kind {
	SPAN_CALL,     /* A Vulkan call. */
	SPAN_ZONE,     /* A zone of culprit.h. Zones nest, and hold calls. */
	SPAN_BATCH,    /* The GPU running a batch. */
	SPAN_GPU_ZONE, /* A label or a pass, inside its batch. */
};

struct span {
	int64_t t_ns; /* Its start. */
	int64_t length_ns;
	int32_t lane; /* The thread's id or, on the GPU, the queue's number. */
	uint8_t kind;
	char name[SPAN_NAME_BYTES];
};

struct thread_parts {
	int32_t tid;
	char name[THREAD_NAME_BYTES];
	struct parts parts; /* The thread's own activities in the frame, without following its waits. */
};

/* The inside of one slow frame. */
struct frame_breakdown {
	/* The thread at fault, the presenting thread, and then the busiest. */
	struct thread_parts threads[BREAKDOWN_THREADS_MAX];
	size_t thread_count;
	/* The longest spans that overlap the frame, in order of their starts. */
	struct span spans[BREAKDOWN_SPANS_MAX];
	size_t span_count;
	/* The heaviest of its GPU zones and the one that grew most, with their ancestors, ordered as in a zone_table. For a
	 * `gpu` stutter they are those of the frame that the GPU worked on meanwhile, which may be an earlier one. */
	struct frame_zone zones[SLOW_FRAME_ZONES_MAX];
	size_t zone_count;
};

struct thread_name {
	int32_t tid;
	char name[THREAD_NAME_BYTES];
};

/* The last few thousand spans, for a capture. The log's creator owns the arrays. */
struct span_log {
	const struct span *spans; /* In no order. */
	size_t span_count;
	const struct thread_name *threads;
	size_t thread_count;
};
