/* Holds judged frames back until their phase is known, hands them on in order, and gathers them into episodes. Starts
 * zeroed. */
#pragma once

#include "core/frames/spans.h"
#include "core/phases/phases.h"
#include "core/stats/totals.h"

struct holdback_listener {
	void *context;
	/* The frame has its phase. `anatomy` is that of its slow frame, if it still has one. */
	void (*frame)(void *context, const struct judged_frame *frame, const struct frame_breakdown *breakdown);
	void (*episode)(void *context, const struct episode *episode); /* May be NULL. */
};

struct holdback {
	struct phases phases;
	struct episode open;
	struct held_frame *first, *last;
};

void holdback_finish(struct holdback *holdback);

/* `anatomy` is read only if the frame is slow. Out of memory, the frames are settled without waiting. */
void holdback_add(struct holdback *holdback, const struct phase_facts *facts, const struct judged_frame *frame,
                  const struct frame_breakdown *breakdown, const struct holdback_listener *listener);
/* Hands on all frames, without waiting for more. With `ends`, the open episode too. */
void holdback_flush(struct holdback *holdback, bool ends, const struct holdback_listener *listener);
/* Tells the listener what a flush that ends would, and changes nothing. */
void holdback_preview(const struct holdback *holdback, const struct holdback_listener *listener);
