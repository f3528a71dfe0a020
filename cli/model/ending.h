/* How a run ended, as far as that is known. */
#pragma once

#include "cli/model/run_summary.h"

/* Whether the game is known to have quit in the ordinary way. */
bool ending_is_orderly(const struct run_summary *summary);
/* Adds whole sentences, or nothing where the end needs no remark. */
void ending_add_words(struct text *text, const struct run_summary *summary);
/* For `culprit run`, once the game's own process has ended. If the layer saw no exit, adds an `end` event to the
 * digest, and to the recording in `folder` unless that is empty. */
void ending_record(struct run_summary *summary, const char *folder, int wait_status);
