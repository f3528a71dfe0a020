/* How a run summary counts stutters, slowdowns and loads. A result of false means that memory ran out. */
#pragma once

#include "cli/model/run_summary.h"

bool run_summary_add_slow_event(struct run_summary *summary, json_t *event, bool counts_all);
/* If `series` is not NULL, only the part of the episode that overlaps its frames counts. */
void run_summary_add_episode(struct run_summary *summary, json_t *event, const struct series *series, bool counts_all);
/* Adds the stutters and slowdowns of a frame log, which has no events. */
bool run_summary_add_found_losses(struct run_summary *summary, const struct series *series);
/* While the player is away, only the first frame has an event. This judges the later frames as in a frame log, for a
 * range in which every frame counts. */
bool run_summary_add_absences(struct run_summary *summary, const struct series *series);
/* Takes the threads at fault from the summary's worst frames, for a run that has no events. */
void run_summary_blame_worst(struct run_summary *summary);
