/* The game's live Vulkan objects by type, and its memory by heap. Those that Culprit makes are left out. */
#pragma once

#include "core/census.h"

/* From a thread of ours that does not hold devices_lock. */
void object_counts_add(struct census *census);
