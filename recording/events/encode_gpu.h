/* What the GPU was given and did, and zones, as members of events. Each adds nothing for what was not measured. */
#pragma once

#include "base/text.h"
#include "core/frames/spans.h"

/* `counters`, `recording` and `gpu_idle` */
void encode_gpu_totals(struct text *json, const struct gpu_totals *totals);
/* `counter_info` */
void encode_counter_info(struct text *json, const struct gpu_totals *totals);
/* The `zones` of a slow frame. */
void encode_frame_zones(struct text *json, const struct frame_breakdown *breakdown);
/* The members of the `zones` event for one tree. If they would pass the text's end, or make it longer than
 * `length_max`, the lightest zones are left out and counted. */
void encode_zone_table(struct text *json, const struct zone_table *table, bool is_cpu, size_t length_max);
