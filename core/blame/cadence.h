/* Whether a clock holds the frame rate. A wait for the display looks the same whether vsync or a busy GPU ends it, but
 * only under vsync does the rate stay the same from one moment to the next. Starts zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/units.h"

#define CADENCE_GROUPS 8

enum rate_lock {
	RATE_STEADY, /* Also while there is no telling. */
	RATE_FREE,
	RATE_STANDARD, /* Steady, at a common refresh rate or frame cap. */
};

struct cadence {
	/* The mean frame time of each of the last few groups of frames: of all frames, and of the ordinary ones. A cap
	 * that makes up for a slow frame keeps the first steady. Vsync does not, and keeps the second steady. */
	struct cadence_series {
		float means_ns[CADENCE_GROUPS];
		int64_t open_ns, open_frames;
	} all, ordinary;
	size_t groups;
	enum rate_lock lock;
};

void cadence_add(struct cadence *cadence, int64_t length_ns, bool is_ordinary);
