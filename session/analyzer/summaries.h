/* Decides when to write summaries and checkpoints, and what goes to the writer with them. Analyzer thread only. */
#pragma once

#include "session/analyzer/ab_trials.h"
#include "session/analyzer/frame_log.h"
#include "session/analyzer/gather.h"

/* Starts zeroed. */
struct summaries {
	struct writer *writer;
	const struct frame_log *frame_log;
	struct ab_trials *trials;
	struct analysis *analysis;
	int64_t now_ns, device_destroyed_ns;
	/* When each kind of summary or checkpoint was last written. */
	int64_t period_t_ns, focus_summary_ns, routine_ns, checkpoint_ns;
	uint64_t checkpoint_changes;
	/* These are too large for the stack. */
	struct summary summary;
	struct checkpoint checkpoint;
};

/* Call in each round, with the round's request, which may be of kind REQUEST_NONE. */
void summaries_update(struct summaries *summaries, const struct gatherer *gatherer, const struct config *config,
                      const struct request *request);
