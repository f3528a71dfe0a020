/* The usual frame time: the median of the last two seconds or so. Starts zeroed. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

#define USUAL_FRAMES_MAX 2048
/* With this many frames, a frame generator's beat can be told too. */
#define USUAL_WARM_FRAMES 24

struct usual {
	float lengths_ns[USUAL_FRAMES_MAX]; /* A ring, indexed by `added`. */
	uint64_t added;
	int64_t since_update_ns;
	int64_t usual_ns; /* 0 before the first frame. */
	/* How long the frames have all been tiny, lately; and for how much longer a beat is therefore taken for stalls. */
	int64_t tiny_ns, doubt_ns;
	int64_t limit_ns;
	uint64_t added_before_limit;
};

/* The frame limiter's interval for the frames to come, or 0. The usual is never shorter, and after a change it soon
 * forgets the frames from before. */
void usual_set_limit(struct usual *usual, int64_t limit_ns);
void usual_add(struct usual *usual, int64_t length_ns);
/* The same at next to no cost, but `usual_ns` stays as it is until the next usual_add. */
void usual_pass(struct usual *usual, int64_t length_ns);

/* The length from which a frame is slow, unless the user chose one. */
int64_t usual_slow_from_ns(int64_t usual_ns);
/* Half way to that. */
int64_t usual_late_from_ns(int64_t usual_ns);
