/* Splits a frame among the causes, and names the cause of a slow one. Starts zeroed. */
#pragma once

#include "core/pending.h"
#include "core/threads.h"
#include "core/totals.h"

struct blame {
	/* Each cause's share of an ordinary frame, over the last second or so. */
	float usual_shares[CAUSE_COUNT];
	int64_t learnt_ns;
};

/* All that is known about the time of one frame. */
struct evidence {
	const struct frame *frame;
	const struct threads *threads;
	const struct intervals *gpu_busy;
};

/* Each fills the judged frame's parts, paced time and work. */
void blame_ordinary(struct blame *blame, const struct evidence *evidence, struct judged_frame *judged);
/* Also fills the slow frame's cause, thread and detail. Its usual_ns and gpu_ns must be set. */
void blame_slow(const struct blame *blame, const struct evidence *evidence, struct judged_frame *judged,
                struct slow_frame *slow);
