/* Encodes the larger members of events: work, sensors, counters and zones. What was not measured is left out. */
#pragma once

#include "base/text.h"
#include "core/frames/spans.h"

/* `work` */
void encode_work(struct text *json, const struct work *work);
/* `sensors` and `throttling` */
void encode_sensors(struct text *json, const struct sensor_totals *totals);
/* `counters`, `recording` and `gpu_idle` */
void encode_gpu_totals(struct text *json, const struct gpu_totals *totals);
/* `counter_info` */
void encode_counter_info(struct text *json, const struct gpu_totals *totals);
/* The `zones` of a slow frame. */
void encode_frame_zones(struct text *json, const struct frame_breakdown *breakdown);
/* Adds the members of the `zones` event for one tree. If the text would be cut or longer than `length_max`, the
 * shortest zones are left out and counted. */
void encode_zone_table(struct text *json, const struct zone_table *table, bool is_cpu, size_t length_max);
