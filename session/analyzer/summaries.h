/* When the run is summed up, and what goes to the writer with each summary. The analyzer's. */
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
	/* When each was last written. */
	int64_t period_t_ns, focus_summary_ns, routine_ns, checkpoint_ns;
	uint64_t checkpoint_changes;
	/* These are too large for the stack. */
	struct summary summary;
	struct checkpoint checkpoint;
};

/* In each round, with the request that it handles, which may be of kind REQUEST_NONE. */
void summaries_update(struct summaries *summaries, const struct gatherer *gatherer, const struct config *config,
                      const struct request *request);
