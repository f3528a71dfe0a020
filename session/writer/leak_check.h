/* Counts the game's resources from time to time, and logs what grows. The writer's. Starts zeroed. */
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

/* Counts if that is due, and logs what grew. With an `every_ns` of 0 it never is. */
void leak_check_update(struct leak_check *check, struct recording *recording, int64_t every_ns, int64_t t_ns);
/* Logs a snapshot when a scene has settled. */
void leak_check_add_scene(struct leak_check *check, struct recording *recording, const struct scene_event *event);
/* What has grown since start-up; false if nothing has. */
bool leak_check_rank(const struct leak_check *check, struct resource_ranking *ranking);
