/* Splits a frame among the causes, and names the cause of a slow one. Starts zeroed. */
#pragma once

#include "core/blame/bound.h"

struct blame {
	/* The presenting thread's shares of an ordinary frame, over the last second or so. */
	struct activity_times usual_shares;
	int64_t learnt_ns;
	struct bound_signs signs;
};

/* Fills the judged frame's parts, paced time and work, and with a `slow` frame also its cause, thread and detail; its
 * length, usual length and GPU time must be set. What `is_ordinary` is learnt from, even if the user calls it slow. */
void blame_frame(struct blame *blame, const struct evidence *evidence, bool is_ordinary, struct judged_frame *judged,
                 struct slow_frame *slow);
