/* Counters, idle time and zones, as further lines of an entry in log.txt. Each adds nothing for what was not measured.
 */
#pragma once

#include "base/text.h"
#include "core/spans.h"

/* `separator` comes before each sentence. */
void narrate_gpu_tally(struct text *text, const char *separator, const struct gpu_tally *tally);
void narrate_frame_zones(struct text *text, const struct anatomy *anatomy);
void narrate_zone_table(struct text *text, const char *title, const struct zone_table *table);
