/* Counters, idle time and zones, as further lines of an entry in log.txt. Each adds nothing for what was not measured.
 */
#pragma once

#include "base/text.h"
#include "core/frames/spans.h"

/* An event's further lines stand a little to the right of its first. */
#define NEXT_LINE "\n              "

/* `separator` comes before each sentence. */
void log_text_gpu_totals(struct text *text, const char *separator, const struct gpu_totals *totals);
void log_text_frame_zones(struct text *text, const struct frame_breakdown *breakdown);
void log_text_zone_table(struct text *text, const char *title, const struct zone_table *table);
