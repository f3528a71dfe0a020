/* The tree of zones by name, for the GPU's and the CPU's alike. It takes in one frame at a time, and keeps the run's
 * totals, each zone's usual size, and the last second for the HUD. Starts zeroed, and is touched only as it fills. */
#pragma once

#include "core/frames/spans.h"
#include "core/live.h"

/* A zone's place is its index, which is above its parent's. The root stands for the time outside all zones. */
#define ZONE_ROOT 0
#define ZONE_PLACES (ZONES_MAX + 1)
#define ZONE_USUAL_FRAMES 31
#define ZONE_PATH_BYTES 160

/* One zone's figures in one frame. A frame is an array of these, indexed by place. */
struct zone_use {
	uint32_t calls;
	int64_t self_ns, max_ns;
	int64_t total_ns; /* Set by zone_tree_roll_up. */
};

struct zone_node {
	struct zone run; /* The tree's owner fills the GPU or CPU part. */
	size_t parent;
	bool is_grouped;                    /* It is "(others)", or lies below that. */
	float learnt_ns[ZONE_USUAL_FRAMES]; /* A ring of its totals in ordinary frames. */
	int64_t recent_ns[2];               /* In this half second, and the one before. */
	int64_t rank_ns;                    /* The recent time for sorting, updated only after a large change. */
};

struct zone_tree {
	size_t last; /* The last place in use. */
	uint64_t frames, learnt_frames, dropped;
	int64_t whole_ns;
	uint64_t recent_frames[2];
	int64_t half_second_left_ns;
	uint16_t by_name[2 * ZONES_MAX]; /* A hash table of places. */
	struct zone_node nodes[ZONE_PLACES];
};

/* The zone that explains a slow frame. */
struct zone_growth {
	char name[ZONE_NAME_BYTES];
	char path[ZONE_PATH_BYTES]; /* "shadows > cascade 2" */
	int64_t total_ns, usual_ns;
};

/* Finds or adds the child. The name is untrusted. Past the limits, returns "(others)" or else the parent itself. */
size_t zone_tree_child(struct zone_tree *tree, size_t parent, enum zone_kind kind, const char *name);

void zone_tree_roll_up(const struct zone_tree *tree, struct zone_use *uses);
/* These take uses that are rolled up. */
void zone_tree_add_uses(struct zone_tree *tree, const struct zone_use *uses);
void zone_tree_add_frame(struct zone_tree *tree, const struct zone_use *uses, int64_t whole_ns, bool is_ordinary);
/* The deepest zone that has most of the growth over the usual; ZONE_ROOT if none grew by `least_ns`. */
size_t zone_tree_find_growth(const struct zone_tree *tree, const struct zone_use *uses, int64_t least_ns,
                             struct zone_growth *growth);
/* Fills the breakdown's zones, including `grown`. */
void zone_tree_pick(const struct zone_tree *tree, const struct zone_use *uses, size_t grown,
                    struct frame_breakdown *breakdown);

/* After every frame, whether it was added or left out. */
void zone_tree_age(struct zone_tree *tree, int64_t length_ns);
void zone_tree_view(const struct zone_tree *tree, struct live_zones *view);
/* The caller frees it. NULL if no zone has run, or out of memory. */
struct zone_table *zone_tree_copy(const struct zone_tree *tree);
