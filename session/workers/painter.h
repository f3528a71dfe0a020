/* The thread culprit-painter, which turns the analyzer's view into the HUD's picture.
 *
 * One view at a time goes round three owners, and none waits for another: the analyzer fills it, the painter paints it,
 * and the front end takes the picture and gives it back. */
#pragma once

#include "overlay/hud.h"
#include "session/shared.h"

enum painter_stage {
	PAINTER_IDLE,
	PAINTER_HAS_VIEW,
	PAINTER_HAS_PICTURE,
};

/* Starts zeroed. */
struct painter {
	struct session_shared *shared;
	struct eventcount wakeup;
	_Atomic enum painter_stage stage;
	/* These belong to the owner of that stage. */
	struct live_view view;
	struct painted_hud painted;
};

void painter_start(struct painter *painter, struct session_shared *shared);

/* The analyzer. The view to fill; NULL while the last one is still in use. */
struct live_view *painter_begin_view(struct painter *painter);
/* Has it shown on the swapchain with that serial number, and on no other. With 0, the HUD is hidden. */
void painter_end_view(struct painter *painter, uint32_t swapchain);
