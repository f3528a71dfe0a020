/* Sums the object counts of all devices, for the leak check. */
#pragma once

#include "core/stats/resource_counts.h"
#include "layer/objects.h"

/* The caller must keep all devices from being destroyed. */
void object_totals_add(struct resource_counts *resources);
/* Frees the device's tables. Call only after no other thread can reach the device. */
void object_counts_finish(struct device *device);
