/* Runs A/B trials on the options that ask for one, and sends their events to the writer. Analyzer thread only. */
#pragma once

#include "core/analysis.h"
#include "session/analyzer/affinity_keeper.h"

/* Starts zeroed. */
struct ab_trials {
	struct writer *writer;
	struct settings *settings;
	const struct config *config;
	bool is_running;
	uint32_t edits;    /* The settings' count of edits when the trial began. Any further edit ends the trial. */
	int taken_away[2]; /* The affinity keeper's `taken_away` on each side. */
	/* What the running trial has under test. */
	bool tests_placement, tests_mode;
	uint32_t tested_switches;
	struct ab_event event;
	struct affinity_keeper affinity;
	struct ab ab;
};

/* Call in every round, after the frames. Also applies CPU placement, which must be in force before a block begins. */
void ab_trials_update(struct ab_trials *trials, const struct analysis *analysis, int64_t t_ns, bool is_unfocused);
void ab_trials_add_frame(struct ab_trials *trials, const struct judged_frame *frame);
/* Ends the running trial, if any, and writes its last result. */
void ab_trials_end(struct ab_trials *trials, int64_t t_ns);
