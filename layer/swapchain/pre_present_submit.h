/* A submit of ours between the game's last and its present. It waits on what the present would have, and the present
 * then waits on it. */
#pragma once

#include "layer/objects.h"

#define PRE_PRESENT_WAITS_MAX 32

struct pre_present_submit {
	const VkCommandBuffer *commands;
	uint32_t command_count;
	const VkSemaphore *done; /* Must outlast the present. */
	VkFence fence;
};

static inline bool pre_present_fits(const VkPresentInfoKHR *present)
{
	return present->waitSemaphoreCount <= PRE_PRESENT_WAITS_MAX;
}

/* These two are for the present's hook. */

/* Only if it fits. A failure leaves the present as it was. */
VkResult pre_present_submit(const struct queue *queue, const struct pre_present_submit *pre_present,
                            VkPresentInfoKHR *present);
/* What the game is to hear of a present that followed a submit of ours. */
VkResult pre_present_presented(const struct queue *queue, const VkPresentInfoKHR *ours, const VkPresentInfoKHR *games,
                               VkResult result);

/* Any thread. Destroys a `done` semaphore once those of many later swapchains have been discarded too, since nothing
 * tells when a swapchain's last present has finished with it. Accepts VK_NULL_HANDLE. */
void pre_present_discard(struct device *device, VkSemaphore done);
/* As the device is destroyed: destroys those that are left. */
void pre_present_finish(struct device *device);
