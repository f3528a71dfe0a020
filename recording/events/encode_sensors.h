/* A summary's `sensors` and `throttling`. Each is left out if nothing of it was read. */
#pragma once

#include "base/text.h"
#include "core/stats/sensor_totals.h"

void encode_sensors(struct text *json, const struct sensor_totals *totals);
