/* Finds the recording, capture or frame log that a RUN operand names, and loads it. */
#pragma once

#include "cli/model/loaded_run.h"

/* `run` is the operand as the user gave it. `range` is NULL for the whole run. On failure, adds a sentence to `problem`
 * and returns false. The caller calls run_loader_finish either way. */
bool run_loader_load(struct loaded_run *loaded, const char *run, const struct range *range, struct text *problem);
void run_loader_finish(struct loaded_run *loaded);
