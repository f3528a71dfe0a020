/* Sums the steps of one frame's batches by zone. */
#pragma once

#include "core/frames/pending.h"
#include "core/frames/span_store.h"
#include "core/gpu/step_store.h"
#include "core/zones/zone_tree.h"

/* A GPU zone's figures in one frame, beyond struct zone_use. Counts and counters include its descendants. */
struct gpu_use {
	int64_t delay_ns;
	uint32_t delayed_calls;
	uint64_t pixels; /* For a pass, the sum over its calls. For a label, the largest pass that it was open in. */
	struct command_counts counts;
	int64_t recording_ns;
	uint32_t measured, missed; /* Masks of the counters that some stretch of work measured, and missed. */
	int64_t measured_ns;
	double counters[COUNTERS_MAX]; /* For a level, its value times ns. */
};

/* The caller sets the first three members, and `tree` may gain zones. The other members start zeroed. */
struct step_walk {
	bool has_zones; /* If false, all time goes to the root. */
	const struct counter_list *counter_list;
	struct zone_tree *tree;

	bool is_whole; /* Every batch of the frame was there, with its steps. */
	uint64_t dropped;
	/* Indexed by place in the tree. */
	struct zone_use uses[ZONE_PLACES];
	struct gpu_use gpu_uses[ZONE_PLACES];
};

/* Receives the zones of a batch as spans, the first time that the batch is walked. */
struct span_sink {
	struct span_store *store;
	int64_t origin_ns;
};

/* Replaces the results of the last walk. */
void step_walk_frame(struct step_walk *walk, struct step_store *store, const struct frame *frame,
                     const struct span_sink *sink);
