/* The GPU's zones and counters, frame by frame. */
#pragma once

#include "core/gpu/step_walk.h"

/* A GPU is seldom more frames than this behind the game. */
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

/* Call for a slow frame, before it is added. Fills the breakdown's zones. For a `gpu` stutter they come from the frame
 * whose batches ran longest during it, and a zone that explains the stutter is added to the detail. */
void gpu_zones_explain(struct gpu_zones *zones, const struct frame *frame, const struct span_sink *sink,
                       struct slow_frame *slow, struct frame_breakdown *breakdown);
/* Call for every frame, in order. A frame whose `gpu_ns` is ABSENT is left out. Fills the counters in `totals`. */
void gpu_zones_add_frame(struct gpu_zones *zones, const struct frame *frame, const struct span_sink *sink,
                         int64_t gpu_ns, bool is_ordinary, struct gpu_totals *totals);
