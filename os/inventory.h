/* Counts the kernel resources that the game holds: RAM, descriptors and threads. */
#pragma once

#include "core/stats/resource_counts.h"

/* Call this on a Culprit thread: it takes a few microseconds per descriptor and thread. Culprit's threads and their
 * private descriptors are left out. It never takes the kernel's lock on the game's mappings. */
void inventory_add(struct resource_counts *counts);
