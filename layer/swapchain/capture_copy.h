/* The copying of one swapchain's image into memory that we can read. The session's thread offers recorded commands, and
 * the presenting thread takes them up and submits them. Neither waits for the other. */
#pragma once

#include "layer/objects.h"

struct capture_copy;

/* The session's thread. */

/* Has the next present copy its image. VK_NOT_READY until it has; then VK_SUCCESS, with pixels that are the caller's.
 * A copy that was made for another capture is thrown away. The swapchain must have been presented. */
VkResult capture_copy_fetch(struct swapchain *swapchain, uint32_t capture_id, double hdr_white_nits, uint8_t **rgb);
/* Takes back an offer and frees its memory. False if the GPU is still using that. Accepts NULL. */
bool capture_copy_withdraw(struct capture_copy *copy);

/* The presenting thread, inside a present. */

/* If a copy is on offer, submits it and makes `present` wait for it. Otherwise false, with `present` as it was. */
bool capture_copy_submit(struct capture_copy *copy, const struct queue *queue, uint32_t image,
                         VkPresentInfoKHR *present);

/* Whoever destroys the swapchain, once the session's thread cannot reach it: the first before, the second after. Both
 * accept NULL. */

/* Waits for our own submit, and destroys all that refers to the images. */
void capture_copy_release_images(struct capture_copy *copy);
void capture_copy_destroy(struct capture_copy *copy);
