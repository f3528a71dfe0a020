/* Finds what an ordinary frame's waits were for, and so what bounds the frame rate. It never uses GPU timestamps, which
 * are taken only for some HUDs and recordings, and miss the work of layers below Culprit. Starts zeroed. */
#pragma once

#include "core/blame/cadence.h"
#include "core/blame/evidence.h"
#include "core/stats/totals.h"

struct bound_signs {
	struct cadence cadence;
	float wait_running; /* The share of ordinary time that the presenting thread runs inside calls that wait. */
};

/* Call for each frame, before bound_resolve. `times` is what the presenting thread did in the frame. */
void bound_learn(struct bound_signs *signs, const struct evidence *evidence, const struct activity_times *times,
                 bool is_ordinary);

/* Replaces the presenting thread's usual waits with what it waited for. If `judged` is given, fills its pacing. */
struct activity_times bound_resolve(const struct bound_signs *signs, const struct evidence *evidence,
                                    struct activity_times times, struct judged_frame *judged);
