/* Runs A/B trials on the options that ask for one, and tells the writer of them. The analyzer's. */
#pragma once

#include "core/analysis.h"
#include "session/analyzer/affinity_keeper.h"

/* Starts zeroed. */
struct ab_trials {
	struct writer *writer;
	struct settings *settings;
	const struct config *config;
	bool is_running;
	uint32_t edits;    /* The settings' count when the trial began. Any further edit ends it. */
	int taken_away[2]; /* On each side, as in the affinity keeper. */
	/* What the running trial has under test. */
	bool tests_placement, tests_mode;
	uint32_t tested_switches;
	struct ab_event event;
	struct affinity_keeper affinity;
	struct ab ab;
};

/* In every round, after the frames. It also keeps the placement in force, which a block must not begin without. */
void ab_trials_update(struct ab_trials *trials, const struct analysis *analysis, int64_t t_ns, bool is_unfocused);
void ab_trials_add_frame(struct ab_trials *trials, const struct judged_frame *frame);
/* Tells the last result, as the game leaves. */
void ab_trials_end(struct ab_trials *trials, int64_t t_ns);
