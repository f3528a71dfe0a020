/* Counters, idle time and zones, as further lines of an entry in log.txt. What was not measured is left out. */
#pragma once

#include "base/text.h"
#include "core/frames/spans.h"

/* Starts a further line of an entry, indented past the time stamp. */
#define NEXT_LINE "\n              "

/* `separator` comes before each sentence. */
void log_text_gpu_totals(struct text *text, const char *separator, const struct gpu_totals *totals);
void log_text_frame_zones(struct text *text, const struct frame_breakdown *breakdown);
void log_text_zone_table(struct text *text, const char *title, const struct zone_table *table);
