/* What the analysis concludes, as plain values that can be copied between threads. Each `t_ns` counts from the first
 * present. A figure that was not measured is ABSENT, or NAN if it is a real number. Strings are plain UTF-8. */
#pragma once

#include "base/units.h"
#include "core/cause.h"
#include "core/work.h"

#define SLOW_BRIEF_BYTES 48
#define SLOW_DETAIL_BYTES 384
#define SUMMARY_WORST_MAX 5
#define WINDOW_FRAMES 60

struct slow_frame {
	uint64_t frame;
	int64_t t_ns; /* The frame's end. */
	int64_t length_ns;
	int64_t usual_ns;
	int64_t gpu_ns;
	enum cause cause;
	struct parts parts;
	int32_t tid; /* Of the thread at fault; 0, with an empty name, if there is none. */
	char thread[THREAD_NAME_BYTES];
	char brief[SLOW_BRIEF_BYTES];   /* A word or two for the HUD, "12 compiles"; may be empty. */
	char detail[SLOW_DETAIL_BYTES]; /* A phrase for the log. */
	struct work work;
};

enum summary_scope {
	SCOPE_PERIOD,
	SCOPE_RUN,
};

enum summary_reason {
	REASON_TIMER,
	REASON_FOCUS,
	REASON_EXIT,
	REASON_DEVICE_LOST,
	REASON_RECOVERED, /* The run's figures so far, which stand if it never reaches its exit. */
};

struct cause_loss {
	uint64_t count;
	int64_t lost_ns; /* The summed excess of the slow frames with this cause. */
};

/* With no frames, only scope, reason, t_ns and the zero counts mean anything. */
struct summary {
	enum summary_scope scope;
	enum summary_reason reason;
	int64_t t_ns;
	uint64_t frames;
	int64_t length_ns; /* The frames' summed time. */
	double fps;
	double low_1, low_1_avg, low_01, low_01_avg;
	int64_t p50_ns, p99_ns, p999_ns, max_ns;
	uint64_t over_25, over_50, over_100;
	int64_t gpu_mean_ns; /* Over the frames that were timed. */
	enum bound bound;
	struct parts parts; /* Of all the frames. */
	struct cause_loss causes[CAUSE_COUNT];
	struct slow_frame worst[SUMMARY_WORST_MAX]; /* The longest slow frames, longest first. */
	size_t worst_count;
	struct work work;
};

/* WINDOW_FRAMES frames in a row, for `trace`. */
struct window {
	int64_t t_ns;
	uint64_t first_frame, last_frame;
	uint64_t frames, slow_frames;
	int64_t mean_ns, max_ns;
	int64_t gpu_mean_ns;
	enum bound bound;
	struct parts parts;
	struct work work;
};
