/* The text on the GPU's work apart from zones. Each takes a report, an event or a zone, and prints nothing if that has
 * nothing to say. */
#pragma once

#include <jansson.h>

#include "cli/text/text_page.h"

void report_gpu_idle(const struct page *page, const json_t *holder);
/* Categories and units come from the report. `heading` must be plain. */
void report_gpu_counters(const struct page *page, const char *heading, const json_t *holder, const json_t *report);
void report_gpu_recording(const struct page *page, const json_t *holder);
