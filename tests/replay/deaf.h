/* A listener that hears the observations, and none of the findings. */
#pragma once

#include "core/analysis.h"

#define IGNORE(name, type) \
	static inline void name(__attribute__((unused)) void *context, __attribute__((unused)) const struct type *finding) \
	{ \
	}
IGNORE(ignore_window, window)
IGNORE(ignore_segment, summary)
IGNORE(ignore_scene, scene_event)
IGNORE(ignore_sample, sample_event)

static inline void ignore_slow(__attribute__((unused)) void *context,
                               __attribute__((unused)) const struct slow_frame *slow,
                               __attribute__((unused)) const struct frame_breakdown *breakdown)
{
}

#define DEAF_LISTENER(hear) \
	((struct analysis_listener){ NULL, ignore_slow, ignore_window, NULL, ignore_segment, ignore_scene, NULL, NULL, \
	                             ignore_sample, hear })
