#include "layer/swapchain/capture_copy.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/units.h"
#include "layer/gpu_objects.h"
#include "layer/swapchain/capture_pixels.h"
#include "layer/swapchain/pre_present_submit.h"

/* After this many presents could not use an offer, it is rebuilt: the game has moved to another queue or image. */
#define MISSES_MAX 4
#define DRAIN_TIMEOUT_NS (5 * NS_PER_S)

enum stage {
	STAGE_IDLE,
	STAGE_OFFERED,
	STAGE_TAKEN, /* The presenting thread is submitting the copy. */
	STAGE_SUBMITTED,
};

struct capture_copy {
	struct device *device;
	_Atomic enum stage stage;
	_Atomic VkResult failure;
	/* One semaphore for each image. They last as long as the swapchain, since only acquiring an image again shows that
	 * its present is done with the semaphore. */
	VkSemaphore copied[HUD_IMAGES_MAX];
	bool still_running;

	/* These are created for each offer, since a whole image's memory is too much to keep. */
	uint32_t capture_id, family;
	_Atomic uint32_t misses;
	struct mapped_buffer pixels;
	VkFence fence;
	VkCommandPool pool;
	VkCommandBuffer commands[HUD_IMAGES_MAX];
};

static VkResult record(struct capture_copy *copy, const struct swapchain *swapchain, uint32_t index)
{
	const struct device_dispatch *vk = &copy->device->vk;
	VkImageMemoryBarrier to_source =
		gpu_transition(swapchain->images[index], VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_ACCESS_MEMORY_WRITE_BIT,
	                   VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_ACCESS_TRANSFER_READ_BIT);
	VkImageMemoryBarrier back = gpu_transition(to_source.image, to_source.newLayout, 0, to_source.oldLayout, 0);
	VkBufferImageCopy region = {
		.imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
		.imageExtent = { swapchain->extent.width, swapchain->extent.height, 1 },
	};

	TRY(gpu_begin_commands(copy->device, copy->pool, &copy->commands[index]));

	VkCommandBuffer commands = copy->commands[index];

	vk->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
	                       NULL, 1, &to_source);
	vk->CmdCopyImageToBuffer(commands, to_source.image, to_source.newLayout, copy->pixels.buffer, 1, &region);
	vk->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
	                       NULL, 1, &back);
	mapped_buffer_publish(copy->device, &copy->pixels, commands);
	return vk->EndCommandBuffer(commands);
}

static VkResult build_offer(struct capture_copy *copy, const struct swapchain *swapchain)
{
	const struct device *device = copy->device;
	size_t size_bytes =
		(size_t)swapchain->extent.width * swapchain->extent.height * pixel_layout_of(swapchain->format)->bytes;
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	VkSemaphoreCreateInfo semaphore = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };
	/* With deferred allocation, an image has no memory until the game has used it. */
	uint32_t usable = (swapchain->flags & SWAPCHAIN_CREATE_DEFERRED_MEMORY) ? swapchain->presented_images : UINT32_MAX;

	copy->misses = 0;
	copy->family = swapchain->queue->family;
	/* Reading a whole picture from uncached memory can take seconds. */
	TRY(mapped_buffer_init(device, &copy->pixels, size_bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	                       VK_MEMORY_PROPERTY_HOST_CACHED_BIT));
	/* The pages are faulted in here, so that the game's frame does not pay for that. */
	memset(copy->pixels.data, 0, size_bytes);
	TRY(GPU_MAKE(device, CreateFence, &fence, &copy->fence));
	TRY(gpu_create_command_pool(device, copy->family, &copy->pool));
	for (uint32_t index = 0; index < swapchain->image_count; index++) {
		if (!copy->copied[index])
			TRY(GPU_MAKE(device, CreateSemaphore, &semaphore, &copy->copied[index]));
		if (usable >> index & 1)
			TRY(record(copy, swapchain, index));
	}
	return VK_SUCCESS;
}

static void destroy_offer(struct capture_copy *copy)
{
	const struct device *device = copy->device;

	device->vk.DestroyCommandPool(device->handle, copy->pool, NULL);
	device->vk.DestroyFence(device->handle, copy->fence, NULL);
	mapped_buffer_finish(device, &copy->pixels);
	copy->pool = VK_NULL_HANDLE;
	copy->fence = VK_NULL_HANDLE;
	memset(copy->commands, 0, sizeof(copy->commands));
	copy->capture_id = 0;
	copy->stage = STAGE_IDLE;
}

static bool advance(struct capture_copy *copy, enum stage from, enum stage to)
{
	return atomic_compare_exchange_strong(&copy->stage, &from, to);
}

/* Returns VK_SUCCESS once the GPU has made the copy. */
static VkResult progress(const struct capture_copy *copy)
{
	const struct device *device = copy->device;

	return copy->stage == STAGE_SUBMITTED ? device->vk.GetFenceStatus(device->handle, copy->fence) : VK_NOT_READY;
}

static bool may_be_running(const struct capture_copy *copy)
{
	VkResult result = progress(copy);

	return result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST;
}

bool capture_copy_withdraw(struct capture_copy *copy)
{
	if (!copy || !copy->capture_id)
		return true;
	if (copy->stage != STAGE_IDLE && !advance(copy, STAGE_OFFERED, STAGE_IDLE) && may_be_running(copy))
		return false;
	destroy_offer(copy);
	return true;
}

VkResult capture_copy_fetch(struct swapchain *swapchain, uint32_t capture_id, double hdr_white_nits, uint8_t **rgb)
{
	struct capture_copy *copy = swapchain->capture;

	if (!copy) {
		copy = calloc(1, sizeof(*copy));
		if (!copy)
			return VK_ERROR_OUT_OF_HOST_MEMORY;
		copy->device = swapchain->device;
		swapchain->capture = copy;
	}
	TRY(copy->failure);
	if ((copy->capture_id != capture_id || (copy->misses >= MISSES_MAX && copy->stage == STAGE_OFFERED)) &&
	    capture_copy_withdraw(copy)) {
		copy->capture_id = capture_id;
		TRY(build_offer(copy, swapchain));
		copy->stage = STAGE_OFFERED;
	}
	TRY(copy->capture_id == capture_id ? progress(copy) : VK_NOT_READY);

	const struct raw_image image = {
		.layout = pixel_layout_of(swapchain->format),
		.space = swapchain->space,
		.transform = swapchain->transform,
		.extent = swapchain->extent,
		.pixels = copy->pixels.data,
	};

	*rgb = capture_pixels_to_rgb(&image, hdr_white_nits);
	return *rgb ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

bool capture_copy_submit(struct capture_copy *copy, const struct queue *queue, uint32_t image,
                         VkPresentInfoKHR *present)
{
	if (copy->stage != STAGE_OFFERED || image >= HUD_IMAGES_MAX || !pre_present_fits(present) || queue->device->lost ||
	    !advance(copy, STAGE_OFFERED, STAGE_TAKEN))
		return false;
	if (queue->family != copy->family || !copy->commands[image]) {
		copy->misses++;
		copy->stage = STAGE_OFFERED;
		return false;
	}

	const struct pre_present_submit copying = { &copy->commands[image], 1, &copy->copied[image], copy->fence };
	VkResult result = pre_present_submit(queue, &copying, present);

	if (result != VK_SUCCESS) {
		copy->failure = result;
		copy->stage = STAGE_IDLE;
		return false;
	}
	copy->stage = STAGE_SUBMITTED;
	return true;
}

void capture_copy_release_images(struct capture_copy *copy)
{
	if (!copy)
		return;

	copy->still_running = copy->stage == STAGE_SUBMITTED && !gpu_await(copy->device, copy->fence, DRAIN_TIMEOUT_NS);
	if (copy->still_running)
		log_problem("the GPU has not finished copying a picture, whose memory is left to it");
	else
		destroy_offer(copy);
}

void capture_copy_destroy(struct capture_copy *copy)
{
	for (size_t i = 0; copy && !copy->still_running && i < HUD_IMAGES_MAX; i++)
		pre_present_discard(copy->device, copy->copied[i]);
	free(copy);
}
