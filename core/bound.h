/* What the waits of an ordinary frame were for, and so what bounds the frame rate. It never uses GPU timestamps, which
 * are taken only for some HUDs and recordings, and which miss the work of layers below Culprit. Starts zeroed. */
#pragma once

#include "core/cadence.h"
#include "core/evidence.h"
#include "core/totals.h"

struct bound_signs {
	struct cadence cadence;
	float wait_running; /* The share of ordinary time that the presenting thread runs inside calls that wait. */
};

/* For each frame, before it is resolved. `mix` is what the presenting thread did in it. */
void bound_learn(struct bound_signs *signs, const struct evidence *evidence, const struct mix *mix, bool is_ordinary);

/* Gives the presenting thread's usual waits to what it was waiting for. With `judged`, fills in its signs of the bound.
 */
struct mix bound_resolve(const struct bound_signs *signs, const struct evidence *evidence, struct mix mix,
                         struct judged_frame *judged);
