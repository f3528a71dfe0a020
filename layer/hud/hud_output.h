/* Puts the painter's picture on one swapchain, and hides the HUD on the others. The session's thread, while no
 * swapchain can be destroyed. There are two steps, so that a pipeline can be compiled between them with that lock let
 * go. */
#pragma once

#include "layer/hud/pipeline.h"
#include "session/frontend.h"

struct hud_plan {
	bool can_draw;
	const struct queue *new_queue; /* NULL, or a queue that has yet to be set up for drawing, and how. */
	struct hud_recipe recipe;
};

/* Logs why if the HUD cannot be drawn. Accepts NULL. */
struct hud_plan hud_output_plan(struct swapchain *swapchain);
/* The pipeline is for the plan's new queue. */
void hud_output_show(const struct painted_hud *hud, const struct hud_plan *plan, struct hud_pipeline *pipeline);
