/* How a digest counts stutters, slowdowns and loads. Those that return a bool return false if out of memory. */
#pragma once

#include "cli/digest.h"

bool digest_add_slow_event(struct digest *digest, json_t *event, bool counts_all);
/* With a series, only what lies among its frames counts. */
void digest_add_episode(struct digest *digest, json_t *event, const struct series *series, bool counts_all);
/* For frames that came without events. */
bool digest_add_found_losses(struct digest *digest, const struct series *series);
/* Only the first frame of an absence has an event. Where every frame counts, the rest are judged as in a frame log. */
bool digest_add_absences(struct digest *digest, const struct series *series);
/* Where the summary is all there is, its worst frames give the threads at fault. */
void digest_blame_worst(struct digest *digest);
