/* Takes the census from time to time, and logs what it shows. The scribe's. Starts zeroed. */
#pragma once

#include "core/census_tracker.h"
#include "recording/recording.h"

struct census_taker {
	int64_t taken_t_ns;
	struct census census;
	struct census_tracker tracker;
};

/* Takes one if it is due, and logs what grew. With an `every_ns` of 0 none ever is. */
void census_taker_tend(struct census_taker *taker, struct recording *recording, int64_t every_ns, int64_t t_ns);
/* Logs a snapshot when a scene has settled. */
void census_taker_hear_of_scene(struct census_taker *taker, struct recording *recording, const struct scene_news *news);
/* What has grown since start-up; false if nothing has. */
bool census_taker_rank(const struct census_taker *taker, struct census_ranking *ranking);
