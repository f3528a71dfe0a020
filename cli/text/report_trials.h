/* The parts of the text report that tell of A/B runs and of placement. Each prints nothing if there was none. */
#pragma once

#include <jansson.h>

#include "cli/text/text_page.h"

/* Both take a digest's `course`. */
void report_trials(const struct page *page, const json_t *run_events);
/* For the lines that follow a game's exit: only the last few trials, with no heading. */
void report_trials_briefly(const struct page *page, const json_t *run_events);
