/* A submit that Culprit inserts just before a present. It takes over the present's wait semaphores, and the present
 * waits on the submit instead. */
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

/* These two are called by the present hook. */

/* Call only if pre_present_fits. A failure leaves the present unchanged. */
VkResult pre_present_submit(const struct queue *queue, const struct pre_present_submit *pre_present,
                            VkPresentInfoKHR *present);
/* Call after a present that followed pre_present_submit. Returns the result to give the game. */
VkResult pre_present_presented(const struct queue *queue, const VkPresentInfoKHR *ours, const VkPresentInfoKHR *games,
                               VkResult result);

/* Queues a `done` semaphore for destruction after those of many later swapchains, since nothing reports when a
 * swapchain's last present has finished with it. Any thread. Accepts VK_NULL_HANDLE. */
void pre_present_discard(struct device *device, VkSemaphore done);
/* Destroys the queued semaphores. Called as the device is destroyed. */
void pre_present_finish(struct device *device);
