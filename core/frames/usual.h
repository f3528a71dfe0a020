/* The usual frame time: the median of the last two seconds or so. Starts zeroed. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

#define USUAL_FRAMES_MAX 2048
/* The number of frames needed to detect a frame generator's beat. */
#define USUAL_WARM_FRAMES 24

struct usual {
	float lengths_ns[USUAL_FRAMES_MAX]; /* A ring, indexed by `added`. */
	uint64_t added;
	int64_t since_update_ns;
	int64_t usual_ns; /* 0 before the first frame. */
	/* How long recent frames have all been tiny, and for how much longer a beat therefore counts as stalls. */
	int64_t tiny_ns, doubt_ns;
	int64_t limit_ns;
	uint64_t added_before_limit;
};

/* Sets the frame limiter's interval, or 0 for none. The usual frame time is never shorter than the limit. Soon after a
 * change, the frames from before it are ignored. */
void usual_set_limit(struct usual *usual, int64_t limit_ns);
void usual_add(struct usual *usual, int64_t length_ns);
/* A cheap usual_add that leaves `usual_ns` unchanged until the next usual_add. */
void usual_pass(struct usual *usual, int64_t length_ns);

/* Returns the length from which a frame is slow, unless the user set `slow_ms`. */
int64_t usual_slow_from_ns(int64_t usual_ns);
/* Returns the length half way between usual and slow. */
int64_t usual_late_from_ns(int64_t usual_ns);
