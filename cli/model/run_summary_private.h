/* How a digest counts stutters, slowdowns and loads. Those that return a bool return false if out of memory. */
#pragma once

#include "cli/model/run_summary.h"

bool run_summary_add_slow_event(struct run_summary *summary, json_t *event, bool counts_all);
/* With a series, only what lies among its frames counts. */
void run_summary_add_episode(struct run_summary *summary, json_t *event, const struct series *series, bool counts_all);
/* For frames that came without events. */
bool run_summary_add_found_losses(struct run_summary *summary, const struct series *series);
/* Only the first frame of an absence has an event. Where every frame counts, the rest are judged as in a frame log. */
bool run_summary_add_absences(struct run_summary *summary, const struct series *series);
/* Where the summary is all there is, its worst frames give the threads at fault. */
void run_summary_blame_worst(struct run_summary *summary);
