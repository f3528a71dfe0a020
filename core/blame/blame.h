/* Splits a frame among the causes, and names the cause of a slow one. Starts zeroed. */
#pragma once

#include "core/blame/bound.h"

struct blame {
	/* The presenting thread's shares of an ordinary frame, over the last second or so. */
	struct activity_times usual_shares;
	int64_t learnt_ns;
	struct bound_signs signs;
};

/* Fills the judged frame's parts, paced time and work. If `slow` is given, with its length, usual length and GPU time
 * set, also fills its cause, thread and detail. Learns from a frame that `is_ordinary`, even if `slow` is given. */
void blame_frame(struct blame *blame, const struct evidence *evidence, bool is_ordinary, struct judged_frame *judged,
                 struct slow_frame *slow);
