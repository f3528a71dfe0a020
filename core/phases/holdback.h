/* Holds judged frames back until their phase is known, emits them in order, and groups them in episodes. Starts
 * zeroed. */
#pragma once

#include "core/frames/spans.h"
#include "core/phases/phases.h"
#include "core/stats/totals.h"

struct holdback_listener {
	void *context;
	/* The frame has its phase set. `breakdown` is NULL unless the frame still counts as slow. */
	void (*frame)(void *context, const struct judged_frame *frame, const struct frame_breakdown *breakdown);
	void (*episode)(void *context, const struct episode *episode); /* May be NULL. */
};

struct holdback {
	struct phases phases;
	struct episode open;
	struct held_frame *first, *last;
};

void holdback_finish(struct holdback *holdback);

/* `breakdown` is read only if the frame is slow. If memory runs out, the frames are settled without waiting. */
void holdback_add(struct holdback *holdback, const struct phase_facts *facts, const struct judged_frame *frame,
                  const struct frame_breakdown *breakdown, const struct holdback_listener *listener);
/* Emits all held frames, without waiting for more. If `ends` is true, also emits the open episode. */
void holdback_flush(struct holdback *holdback, bool ends, const struct holdback_listener *listener);
/* Emits what holdback_flush would with `ends`, but changes nothing. */
void holdback_preview(const struct holdback *holdback, const struct holdback_listener *listener);
