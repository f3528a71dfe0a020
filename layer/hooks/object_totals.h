/* Sums the object counts of all devices, for the leak check. */
#pragma once

#include "core/stats/resource_counts.h"
#include "layer/objects.h"

/* While no device can be destroyed. */
void object_totals_add(struct resource_counts *resources);
/* Once no other thread can reach the device. */
void object_counts_finish(struct device *device);
