/* Where in the game the frames were: its segments, its scenes, and the stutter map of both. Starts zeroed. */
#pragma once

#include "core/stats/stats.h"

struct scenes_listener {
	void *context;
	void (*segment)(void *context, const struct summary *summary); /* Called when a segment ends. */
	void (*scene)(void *context, const struct scene_event *event);
};

/* The state of scene detection, without any statistics. */
struct scene_progress {
	uint64_t segments, inferred_scenes;
	struct scene_event scene;
	bool game_names_scenes, is_settling;
	int64_t loaded_t_ns;
	double recent_read_bytes, recent_allocated_bytes;
};

struct scenes {
	struct stutter_map map;
	struct place *segment_place, *scene_place; /* NULL before the first. */
	char segment_name[LABEL_BYTES];
	int64_t segment_t_ns;
	struct scene_progress progress;
	struct place start; /* The frames before the first scene. */

	struct stats segment_stats;
};

/* Names are plain text. A segment with an empty name is numbered. */
void scenes_begin_segment(struct scenes *scenes, const struct scenes_listener *listener, const char *name,
                          int64_t t_ns);
/* Returns false if no segment is open. `stats` is `segment_stats`, or a copy with later frames. */
bool scenes_summarize_segment(const struct scenes *scenes, const struct stats *stats, enum summary_reason reason,
                              int64_t t_ns, struct summary *summary);
/* Does nothing if no segment is open. */
void scenes_end_segment(struct scenes *scenes, const struct scenes_listener *listener, enum summary_reason reason,
                        int64_t t_ns);
void scenes_set_name(struct scenes *scenes, const struct scenes_listener *listener, const char *name, int64_t t_ns);
void scenes_add_frame(struct scenes *scenes, const struct scenes_listener *listener, const struct judged_frame *frame);
