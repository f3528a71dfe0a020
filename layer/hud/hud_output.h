/* Shows the painter's picture on one swapchain, and hides the HUD on the others. Called on the session thread, with the
 * swapchains locked. There are two steps, so that a pipeline can be compiled between them without that lock. */
#pragma once

#include "layer/hud/pipeline.h"
#include "session/frontend.h"

struct hud_plan {
	bool can_draw;
	const struct queue *new_queue; /* A queue that must be set up for drawing with `recipe`, or NULL. */
	struct hud_recipe recipe;
};

/* Logs the reason if the HUD cannot be drawn. Accepts NULL. */
struct hud_plan hud_output_plan(struct swapchain *swapchain);
/* The pipeline is for the plan's new queue. */
void hud_output_show(const struct painted_hud *hud, const struct hud_plan *plan, struct hud_pipeline *pipeline);
