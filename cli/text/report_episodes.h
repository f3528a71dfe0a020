/* The parts of the text report on slowdowns, and on what was not play. */
#pragma once

#include "cli/model/run_summary.h"
#include "cli/text/text_page.h"

/* A sentence on the time that the frame rate and lows leave out. Nothing if that is next to none. */
void report_episodes_add_outside(struct text *text, const struct summary *summary);
/* The longest slowdowns and loads. Prints nothing if there were none. */
void report_episodes(const struct page *page, const struct run_summary *run_summary);
