/* The figures of the rows that are readings, as both the panel and the line show them. */
#pragma once

#include "core/live.h"
#include "overlay/figure.h"

struct field {
	struct figure figure;
	const char *widest; /* Of the number. NULL where the row has no such field. */
	const char *widest_unit;
	bool is_notable; /* Reason enough to show it unasked: measured, and not just "no limit" or "not throttled". */
};

struct field reading_sensor(const struct live_view *view, enum sensor sensor);
struct field reading_throttle(const struct live_view *view);
struct field reading_vram(const struct live_view *view);
struct field reading_limit(const struct live_view *view);
struct field reading_display(const struct live_view *view);
struct field reading_unshown(const struct live_view *view);
struct field reading_ab_side(const struct live_view *view);
