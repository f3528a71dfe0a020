/* Runs, or two groups of repeated runs, side by side. Each later side is measured against the first. */
#pragma once

#include "cli/subject.h"

struct comparison {
	struct subject *runs; /* In the order given. Each has frames. */
	size_t run_count;
	/* What `compare --json` prints. Its strings are plain, but still untrusted.
	 *
	 * { confidence: 0.95, verdict: "sentences", warnings: ["sentence"],
	 *   sides: [{ label, runs: [{ index (into `runs`), label, path, source, frames, seconds }],
	 *             figures: [FIGURE], causes: [FIGURE] }] }
	 *
	 * FIGURE is { name, title, unit, value, low, high, change: { amount, low, high, percent, percent_low, percent_high,
	 * verdict: "better", "worse" or "no sure difference" } }. Every side has the same figures and causes in the same
	 * order. The first side has no `change`, and a number that cannot be worked out is absent. */
	json_t *report;
};
