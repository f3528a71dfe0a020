/* How a run ended, as far as that is known. */
#pragma once

#include "cli/model/run_summary.h"

/* Returns true if the game is known to have quit normally. */
bool ending_is_orderly(const struct run_summary *summary);
/* Adds sentences on how the run ended. Adds nothing after a normal exit. */
void ending_add_words(struct text *text, const struct run_summary *summary);
/* Called by `culprit run` after the game's own process has ended. If the layer saw no exit, adds an `end` event to the
 * run summary, and to the recording in `folder` unless that is empty. */
void ending_record(struct run_summary *summary, const char *folder, int wait_status);
