/* Reads the steps of one frame's batches into what each zone came to. */
#pragma once

#include "core/frames/pending.h"
#include "core/frames/span_store.h"
#include "core/gpu/step_store.h"
#include "core/zones/zone_tree.h"

/* The rest of what a GPU zone came to in one frame. The counts and counters take in its descendants. */
struct gpu_use {
	int64_t delay_ns;
	uint32_t delayed_calls;
	uint64_t pixels; /* Of a pass, over its calls. Of a label, the largest pass that it was open in. */
	struct command_counts counts;
	int64_t recording_ns;
	uint32_t measured, missed; /* The counters that some stretch with work had, and those that one had not. */
	int64_t measured_ns;
	double counters[COUNTERS_MAX]; /* For a level, its value times ns. */
};

/* The first three are the caller's to set, and `tree` may gain zones. The rest starts zeroed. */
struct step_walk {
	bool has_zones; /* If not, all goes to the root. */
	const struct counter_list *counter_list;
	struct zone_tree *tree;

	bool is_whole; /* Every batch of the frame was there, with its steps. */
	uint64_t dropped;
	/* By the tree's places. */
	struct zone_use uses[ZONE_PLACES];
	struct gpu_use gpu_uses[ZONE_PLACES];
};

/* Where the zones of batches that are read for the first time go. */
struct span_sink {
	struct span_store *store;
	int64_t origin_ns;
};

/* Replaces the results of the last walk. */
void step_walk_frame(struct step_walk *walk, struct step_store *store, const struct frame *frame,
                     const struct span_sink *sink);
