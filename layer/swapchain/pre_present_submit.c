#include "layer/swapchain/pre_present_submit.h"

#include "base/macros.h"

VkResult pre_present_submit(const struct queue *queue, const struct pre_present_submit *pre_present,
                            VkPresentInfoKHR *present)
{
	VkPipelineStageFlags stages[PRE_PRESENT_WAITS_MAX];

	for (uint32_t i = 0; i < present->waitSemaphoreCount; i++)
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

	VkSubmitInfo submit = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.waitSemaphoreCount = present->waitSemaphoreCount,
		.pWaitSemaphores = present->pWaitSemaphores,
		.pWaitDstStageMask = stages,
		.commandBufferCount = pre_present->command_count,
		.pCommandBuffers = pre_present->commands,
		.signalSemaphoreCount = 1,
		.pSignalSemaphores = pre_present->done,
	};
	VkResult result = queue->device->vk.QueueSubmit(queue->handle, 1, &submit, pre_present->fence);

	if (result == VK_SUCCESS) {
		present->waitSemaphoreCount = 1;
		present->pWaitSemaphores = pre_present->done;
	}
	return result;
}

/* A present that runs out of memory leaves its semaphores signalled, and may be tried again. Culprit's submit has
 * consumed the game's semaphores, so they are signalled again. If that fails, Vulkan requires a lost device. */
VkResult pre_present_presented(const struct queue *queue, const VkPresentInfoKHR *ours, const VkPresentInfoKHR *games,
                               VkResult result)
{
	if (result != VK_ERROR_OUT_OF_HOST_MEMORY && result != VK_ERROR_OUT_OF_DEVICE_MEMORY)
		return result;

	VkSubmitInfo submit = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.waitSemaphoreCount = 1,
		.pWaitSemaphores = ours->pWaitSemaphores,
		.pWaitDstStageMask = &(VkPipelineStageFlags){ VK_PIPELINE_STAGE_ALL_COMMANDS_BIT },
		.signalSemaphoreCount = games->waitSemaphoreCount,
		.pSignalSemaphores = games->pWaitSemaphores,
	};
	VkResult handed_back = queue->device->vk.QueueSubmit(queue->handle, 1, &submit, VK_NULL_HANDLE);

	return handed_back == VK_SUCCESS ? result : VK_ERROR_DEVICE_LOST;
}

void pre_present_discard(struct device *device, VkSemaphore done)
{
	if (!done)
		return;

	uint32_t place = device->discarded_count++ % DISCARDED_SEMAPHORES_MAX;

	device->vk.DestroySemaphore(device->handle, atomic_exchange(&device->discarded_semaphores[place], done), NULL);
}

void pre_present_finish(struct device *device)
{
	for (size_t i = 0; i < MIN(device->discarded_count, DISCARDED_SEMAPHORES_MAX); i++)
		device->vk.DestroySemaphore(device->handle, device->discarded_semaphores[i], NULL);
}
