/* The HUD on one swapchain: a hud_queue_state for each queue that the game has presented it from. */
#pragma once

#include "layer/hud/hud_texture.h"

struct hud_surface;

/* The session's thread. */

/* A queue that has presented the swapchain and has no state yet; NULL if there is none. */
const struct queue *hud_surface_take_new_queue(const struct swapchain *swapchain);
/* For the last new queue. Makes the swapchain's surface at first use. A NULL pipeline counts as a lack of memory. */
VkResult hud_surface_add_queue(struct swapchain *swapchain, const struct queue *queue, struct hud_pipeline *pipeline);
/* The picture is upright; NULL hides the HUD. Returns a failure of either thread. */
VkResult hud_surface_show(const struct swapchain *swapchain, const struct hud_picture *picture, double hdr_white_nits);
/* At exit, in the session thread's place. Hides the HUD, and waits a bounded time for its first draw to end. Accepts
 * NULL. */
void hud_surface_settle(const struct hud_surface *surface);

/* The presenting thread, inside a present. */

/* Submits the HUD for the image, and makes `present` wait for it. False, with `present` as it was, if nothing is drawn.
 */
bool hud_surface_draw(struct hud_surface *surface, const struct queue *queue, uint32_t image,
                      VkPresentInfoKHR *present);
/* After a draw: whether it was the first with its pipeline. */
bool hud_surface_was_first_draw(struct hud_surface *surface);

/* Whoever destroys the swapchain, once the session's thread cannot reach it: the first before, the second after. Both
 * accept NULL. */

/* Waits for our own submits, and destroys all that refers to the images. */
void hud_surface_release_images(struct hud_surface *surface);
void hud_surface_destroy(struct hud_surface *surface);
