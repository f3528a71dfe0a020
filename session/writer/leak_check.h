/* Counts the game's resources periodically, and records what grows. Writer thread only. Starts zeroed. */
#pragma once

#include "core/stats/leak_tracker.h"
#include "recording/write/recording.h"
#include "session/frontend.h"

struct leak_check {
	const struct frontend *frontend;
	int64_t taken_t_ns;
	struct resource_counts counts;
	struct leak_tracker tracker;
};

/* Counts the resources if a count is due, and records what grew. An `every_ns` of 0 turns counting off. */
void leak_check_update(struct leak_check *check, struct recording *recording, int64_t every_ns, int64_t t_ns);
/* Records a snapshot if the event says that a scene has settled. */
void leak_check_add_scene(struct leak_check *check, struct recording *recording, const struct scene_event *event);
/* Ranks the resources that have grown since start-up. Returns false if none has. */
bool leak_check_rank(const struct leak_check *check, struct resource_ranking *ranking);
