/* The HUD on one swapchain. The painter fills one of two sheets and offers it; the presenting thread takes it up, and
 * replays its commands at each present until the next offer. Neither waits for the other. */
#pragma once

#include "layer/hud/sheet.h"

struct hud_surface;

/* The painter, holding both locks. */

/* Makes the swapchain's surface at first use. A NULL picture hides the HUD. Returns a failure of either thread, after
 * which nothing more is drawn. */
VkResult hud_surface_show(struct swapchain *swapchain, struct hud_pipeline *pipeline,
                          const struct hud_picture *picture);

/* The presenting thread, inside a present. */

/* Submits the HUD for the image, and makes `present` wait for it. False, with `present` as it was, if nothing is drawn.
 */
bool hud_surface_draw(struct hud_surface *surface, struct queue *queue, uint32_t image, VkPresentInfoKHR *present);
/* After a draw: whether it was the first with its pipeline. */
bool hud_surface_was_first_draw(struct hud_surface *surface);
void hud_surface_presented(struct hud_surface *surface, VkResult result);

/* Whoever destroys the swapchain, once the painter cannot reach it: the first before, the second after. Both accept
 * NULL. */

/* Waits for our own submits, and destroys all that refers to the images. */
void hud_surface_release_images(struct hud_surface *surface);
void hud_surface_destroy(struct hud_surface *surface);
