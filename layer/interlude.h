/* A submit of ours between the game's last and its present. It waits on what the present would have, and the present
 * then waits on it. */
#pragma once

#include "layer/objects.h"

#define INTERLUDE_WAITS_MAX 32

struct interlude {
	const VkCommandBuffer *commands;
	uint32_t command_count;
	const VkSemaphore *done; /* Must outlast the present. */
	VkFence fence;
};

static inline bool interlude_fits(const VkPresentInfoKHR *present)
{
	return present->waitSemaphoreCount <= INTERLUDE_WAITS_MAX;
}

/* These two are for the present's hook. */

/* Only if it fits. A failure leaves the present as it was. */
VkResult interlude_submit(const struct queue *queue, const struct interlude *interlude, VkPresentInfoKHR *present);
/* What the game is to hear of a present that followed an interlude. */
VkResult interlude_presented(const struct queue *queue, const VkPresentInfoKHR *ours, const VkPresentInfoKHR *games,
                             VkResult result);

/* Any thread. Destroys a `done` semaphore once those of many later swapchains have been discarded too, since nothing
 * tells when a swapchain's last present has finished with it. Accepts VK_NULL_HANDLE. */
void interlude_discard(struct device *device, VkSemaphore done);
/* As the device is destroyed: destroys those that are left. */
void interlude_finish(struct device *device);
