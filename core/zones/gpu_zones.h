/* The GPU's zones and counters, frame by frame. */
#pragma once

#include "core/gpu/step_walk.h"

/* A GPU is seldom further behind the game. */
#define GPU_ZONES_FRAMES_KEPT 5

struct gpu_zones {
	struct step_store store;
	/* A ring of the frames judged last. Only their numbers and batches are used. */
	struct frame frames[GPU_ZONES_FRAMES_KEPT];
	size_t frames_added;
	struct step_walk walk;
	struct zone_tree tree;
};

/* NULL if out of memory. */
struct gpu_zones *gpu_zones_create(bool has_zones, const struct counter_list *counter_list);
/* Accepts NULL. */
void gpu_zones_destroy(struct gpu_zones *zones);

/* For a slow frame, before it is added. Fills the anatomy's zones: those of the frame whose batches ran for longest
 * during it if the cause is `gpu`, and else its own. If a zone explains a `gpu` stutter, adds that to its detail. */
void gpu_zones_explain(struct gpu_zones *zones, const struct frame *frame, const struct span_sink *sink,
                       struct slow_frame *slow, struct frame_breakdown *breakdown);
/* For every frame, in order; with a `gpu_ns` of ABSENT it is left out. Fills the tally's counters. */
void gpu_zones_add_frame(struct gpu_zones *zones, const struct frame *frame, const struct span_sink *sink,
                         int64_t gpu_ns, bool is_ordinary, struct gpu_totals *totals);
