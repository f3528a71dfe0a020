/* The parts of the text report on slowdowns, and on what was not play. */
#pragma once

#include "cli/digest.h"
#include "cli/page.h"

/* "Not counted as play: 4.2 s of loading and 10.1 s away." Nothing if all was play. */
void report_episodes_add_outside(struct text *text, const struct summary *summary);
/* The longest slowdowns and loads. Prints nothing if there were none. */
void report_episodes(const struct page *page, const struct digest *digest);
