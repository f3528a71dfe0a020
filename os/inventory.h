/* What the game holds of the kernel's: RAM, descriptors and threads. */
#pragma once

#include "core/stats/resource_counts.h"

/* From a thread of ours: it takes a few microseconds for each descriptor and thread. Leaves out Culprit's threads, and
 * the descriptors in their own tables. Never takes the lock on the game's mappings. */
void inventory_add(struct resource_counts *counts);
