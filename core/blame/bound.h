/* What the waits of an ordinary frame were for, and so what bounds the frame rate. It never uses GPU timestamps, which
 * are taken only for some HUDs and recordings, and which miss the work of layers below Culprit. Starts zeroed. */
#pragma once

#include "core/blame/cadence.h"
#include "core/blame/evidence.h"
#include "core/stats/totals.h"

struct bound_signs {
	struct cadence cadence;
	float wait_running; /* The share of ordinary time that the presenting thread runs inside calls that wait. */
};

/* For each frame, before it is resolved. `mix` is what the presenting thread did in it. */
void bound_learn(struct bound_signs *signs, const struct evidence *evidence, const struct activity_times *times,
                 bool is_ordinary);

/* Gives the presenting thread's usual waits to what it was waiting for. With `judged`, fills in its signs of the bound.
 */
struct activity_times bound_resolve(const struct bound_signs *signs, const struct evidence *evidence,
                                    struct activity_times times, struct judged_frame *judged);
