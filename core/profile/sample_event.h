/* What goes into a recording with the samples, as plain values. */
#pragma once

#include "core/frames/spans.h"
#include "core/input/sample.h"

/* Frames that passed while sampling was on: one slow frame, or ordinary ones in a row. */
struct sampled_frames {
	uint64_t first, count;
	int64_t start_t_ns, end_t_ns;
	bool is_slow;
};

/* A zone of culprit.h. Zones count from 1. */
struct sampled_zone {
	uint32_t parent; /* A lower number; 0 for an outermost zone. */
	char name[ZONE_NAME_BYTES];
};

/* A thread's time in one innermost zone. A zone is known only once it closes, which was too late for these samples. */
struct late_self_span {
	int32_t tid;
	uint32_t zone;
	int64_t start_t_ns, end_t_ns;
};

enum sample_event_kind {
	SAMPLE_EVENT_SAMPLING,
	SAMPLE_EVENT_SAMPLE,
	SAMPLE_EVENT_FRAMES,
	SAMPLE_EVENT_THREAD,
	SAMPLE_EVENT_ZONE, /* In the order of their numbers, and before anything refers to them. */
	SAMPLE_EVENT_SELF_SPAN,
	SAMPLE_EVENT_LOST,
};

struct sample_event {
	enum sample_event_kind kind;
	union {
		struct sampling sampling;
		struct placed_sample sample;
		struct sampled_frames frames;
		struct thread_name thread;
		struct sampled_zone zone;
		struct late_self_span self_span;
		uint64_t lost;
	};
};
