/* The wording of counters, idle time and zones, shared by the log and reports. No I/O. */
#pragma once

#include "base/text.h"
#include "core/zones/zones.h"

/* What a CPU zone's thread waited for. */
struct parts zone_waits(const struct zone *zone);

/* "0.420 ms" */
void words_add_fine_ms(struct text *text, double ms);
/* "1,095", "3.5 MiB", "42.0%". The unit is as in struct counter, and may be untrusted. */
void words_add_reading(struct text *text, double value, const char *unit);
/* Adds sentences that describe the GPU's idle time. `idle` must have at least one frame. */
void words_add_idle(struct text *text, const struct gpu_idle *idle);
