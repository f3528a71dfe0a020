/* Copies one swapchain's image into host memory. The session thread offers recorded commands, and the presenting thread
 * takes the offer and submits them. Neither thread waits for the other. */
#pragma once

#include "layer/objects.h"

struct capture_copy;

/* Called on the session thread. */

/* Asks the next present to copy its image. Returns VK_NOT_READY until it has, and then VK_SUCCESS with pixels that the
 * caller frees. A copy made for another capture is discarded. The swapchain must have been presented. */
VkResult capture_copy_fetch(struct swapchain *swapchain, uint32_t capture_id, double hdr_white_nits, uint8_t **rgb);
/* Withdraws any offer and frees its memory. Returns false if the GPU is still using the memory. Accepts NULL. */
bool capture_copy_withdraw(struct capture_copy *copy);

/* Called on the presenting thread, inside a present. */

/* If a copy is on offer, submits it and makes `present` wait for it. Otherwise returns false and changes nothing. */
bool capture_copy_submit(struct capture_copy *copy, const struct queue *queue, uint32_t image,
                         VkPresentInfoKHR *present);

/* Called once the session thread cannot reach the swapchain. Both accept NULL. */

/* Before the driver destroys the swapchain: waits for the copy, and destroys what refers to the images. */
void capture_copy_release_images(struct capture_copy *copy);
void capture_copy_destroy(struct capture_copy *copy);
