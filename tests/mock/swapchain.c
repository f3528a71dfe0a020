/* MOCK_HEADLESS: a swapchain of ordinary images, which waits for no refresh. MOCK_SCREEN names a file for the last one
 * presented. */
#include <stdlib.h>

#include "tests/mock/abilities.h"
#include "tests/mock/screen.h"

#define THIS mock_swapchain

struct state {
	VkQueue queue; /* Signals an acquire's semaphore and fence. */
	uint32_t family;
};

struct image {
	VkDeviceMemory memory;
	VkFence shown;
	bool is_acquired;
};

struct swapchain {
	struct screen screen;
	VkImage *handles;
	struct image *images;
	uint32_t count, next;
};

static void start(VkDevice device, const VkDeviceCreateInfo *info)
{
	struct state *state = STATE(device);

	state->family = info->pQueueCreateInfos[0].queueFamilyIndex;
	BELOW(GetDeviceQueue, device, state->family, 0, &state->queue);
	mock_adopt(device, state->queue);
}

static VkResult hook_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                        const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle)
{
	static const VkFenceCreateInfo fence = {
		.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
		.flags = VK_FENCE_CREATE_SIGNALED_BIT,
	};
	const VkImageCreateInfo image_info = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
		.flags = info->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0,
		.imageType = VK_IMAGE_TYPE_2D,
		.format = info->imageFormat,
		.extent = { info->imageExtent.width, info->imageExtent.height, 1 },
		.mipLevels = 1,
		.arrayLayers = 1,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.usage = info->imageUsage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
	};
	struct swapchain *swapchain = mock_zeroed(1, sizeof(*swapchain));

	swapchain->screen =
		(struct screen){ { info->imageFormat, info->imageColorSpace }, info->preTransform, info->imageExtent };
	swapchain->count = info->minImageCount;
	swapchain->handles = mock_zeroed(swapchain->count, sizeof(VkImage));
	swapchain->images = mock_zeroed(swapchain->count, sizeof(struct image));
	for (uint32_t i = 0; i < swapchain->count; i++) {
		struct image *image = &swapchain->images[i];
		VkMemoryRequirements needs;

		CHECK(BELOW(CreateImage, device, &image_info, NULL, &swapchain->handles[i]));
		BELOW(GetImageMemoryRequirements, device, swapchain->handles[i], &needs);
		image->memory = mock_allocate(device, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
		CHECK(BELOW(BindImageMemory, device, swapchain->handles[i], image->memory, 0));
		CHECK(BELOW(CreateFence, device, &fence, NULL, &image->shown));
	}
	*handle = HANDLE_OF(VkSwapchainKHR, swapchain);
	return VK_SUCCESS;
}

static void hook_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR handle, const VkAllocationCallbacks *allocator)
{
	struct swapchain *swapchain = OBJECT_OF(handle);

	if (!swapchain)
		return;
	for (uint32_t i = 0; i < swapchain->count; i++) {
		const struct image *image = &swapchain->images[i];

		CHECK(BELOW(WaitForFences, device, 1, &image->shown, VK_TRUE, UINT64_MAX));
		BELOW(DestroyFence, device, image->shown, NULL);
		BELOW(DestroyImage, device, swapchain->handles[i], NULL);
		BELOW(FreeMemory, device, image->memory, NULL);
	}
	free(swapchain->handles);
	free(swapchain->images);
	free(swapchain);
}

static VkResult hook_GetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR handle, uint32_t *room, VkImage *answer)
{
	const struct swapchain *swapchain = OBJECT_OF(handle);

	return mock_list(swapchain->handles, swapchain->count, sizeof(VkImage), room, answer);
}

static VkResult hook_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR handle, uint64_t timeout_ns,
                                         VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
	const struct state *state = STATE(device);
	struct swapchain *swapchain = OBJECT_OF(handle);
	const VkSubmitInfo signal = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.signalSemaphoreCount = semaphore != VK_NULL_HANDLE,
		.pSignalSemaphores = &semaphore,
	};

	for (uint32_t tried = 0; tried < swapchain->count; tried++) {
		uint32_t candidate = (swapchain->next + tried) % swapchain->count;
		struct image *image = &swapchain->images[candidate];

		if (image->is_acquired || BELOW(WaitForFences, device, 1, &image->shown, VK_TRUE, timeout_ns) != VK_SUCCESS)
			continue;
		image->is_acquired = true;
		swapchain->next = candidate + 1;
		*index = candidate;
		return BELOW(QueueSubmit, state->queue, 1, &signal, fence);
	}
	return timeout_ns > 0 ? VK_TIMEOUT : VK_NOT_READY;
}

static VkResult hook_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
	return hook_AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	VkDevice device = mock_device_of(queue);
	const struct state *state = STATE(device);
	const char *path = getenv("MOCK_SCREEN");
	VkPipelineStageFlags *stages = mock_zeroed(info->waitSemaphoreCount, sizeof(*stages));
	const VkSubmitInfo wait = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.waitSemaphoreCount = info->waitSemaphoreCount,
		.pWaitSemaphores = info->pWaitSemaphores,
		.pWaitDstStageMask = stages,
	};

	for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	for (uint32_t i = 0; i < info->swapchainCount; i++) {
		struct swapchain *swapchain = OBJECT_OF(info->pSwapchains[i]);
		uint32_t index = info->pImageIndices[i];
		struct image *image = &swapchain->images[index];

		CHECK(BELOW(ResetFences, device, 1, &image->shown));
		CHECK(BELOW(QueueSubmit, queue, i == 0, &wait, image->shown));
		if (path)
			screen_save(queue, state->family, swapchain->handles[index], &swapchain->screen, path, i);
		image->is_acquired = false;
		if (info->pResults)
			info->pResults[i] = VK_SUCCESS;
	}
	free(stages);
	return VK_SUCCESS;
}

static const struct mock_hook hooks[] = {
	OWN(CreateSwapchainKHR),
	OWN(DestroySwapchainKHR),
	OWN(GetSwapchainImagesKHR),
	OWN(AcquireNextImageKHR),
	OWN(AcquireNextImage2KHR),
	OWN(QueuePresentKHR),
	{ 0 },
};

const struct mock_ability mock_swapchain = {
	.variables = { "MOCK_HEADLESS" },
	.hooks = hooks,
	.adds = VK_KHR_SWAPCHAIN_EXTENSION_NAME,
	.state_bytes = sizeof(struct state),
	.start = start,
};
