/* The tables of a report that come from its samples. Each takes a subject that has a profile. */
#pragma once

#include "cli/model/loaded_run.h"
#include "cli/text/text_page.h"

/* Sections of a longer text: the top functions, those of the slow frames, the locks and the zones. */
void report_profile_sections(const struct page *page, const struct loaded_run *run);
/* The same at greater length, as a text of its own. */
void report_profile_print(FILE *stream, const struct loaded_run *run);
/* The report's `function`, with its callers and callees. */
void report_profile_print_function(FILE *stream, const struct loaded_run *run);
