/* Finds the recording, capture or frame log that a RUN names, and loads it. */
#pragma once

#include "cli/model/loaded_run.h"

/* `run` is a RUN as the user gave it, and `range` may be NULL for all of it. On failure, adds a sentence to `problem`.
 * Either way the caller finishes `loaded`. */
bool run_loader_load(struct loaded_run *loaded, const char *run, const struct range *range, struct text *problem);
void run_loader_finish(struct loaded_run *loaded);
