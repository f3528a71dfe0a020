#include "layer/hud/surface.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/units.h"

#define FENCES 16
#define WAIT_SEMAPHORES_MAX 32
#define DRAIN_TIMEOUT_NS (5 * NS_PER_S)

/* Besides a sheet's index. */
enum {
	NO_SHEET = -1,
	NO_OFFER = -2,
};

struct hud_surface {
	struct hud_target target;
	uint32_t family;
	struct hud_sheet sheets[2];
	_Atomic bool sheet_in_use[2];
	_Atomic int offer;
	_Atomic VkResult failure;
	VkImageView views[HUD_IMAGES_MAX];
	/* One for each image, since only acquiring an image again shows that its present is done with the semaphore. */
	VkSemaphore drawn[HUD_IMAGES_MAX];
	VkFence fences[FENCES];

	/* The painter's. */
	uint64_t offered_serial; /* 0 while hidden. */
	uint32_t offered_images;

	/* The presenting thread's. Submits are counted from 1. */
	int shown;
	uint64_t submitted, finished;
	uint64_t sheet_last_submit[2], upload_submit;
	const struct queue *upload_queue;
	bool still_running;
};

static VkResult add_image(struct hud_surface *surface, const struct swapchain *swapchain, VkImage image, uint32_t index)
{
	const struct device *device = swapchain->device;
	/* With a mutable format the image may have usages that its own format does not allow. */
	VkImageViewUsageCreateInfo only_attachment = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
		.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
	};
	VkImageViewCreateInfo view = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
		.pNext = (swapchain->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) ? &only_attachment : NULL,
		.image = image,
		.viewType = VK_IMAGE_VIEW_TYPE_2D,
		.format = swapchain->format,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
	};
	VkFramebufferCreateInfo framebuffer = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
		.renderPass = surface->target.pipeline->pass,
		.attachmentCount = 1,
		.pAttachments = &surface->views[index],
		.width = swapchain->extent.width,
		.height = swapchain->extent.height,
		.layers = 1,
	};
	VkSemaphoreCreateInfo semaphore = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };

	TRY(device->vk.CreateImageView(device->handle, &view, NULL, &surface->views[index]));
	TRY(device->vk.CreateFramebuffer(device->handle, &framebuffer, NULL, &surface->target.framebuffers[index]));
	TRY(device->vk.CreateSemaphore(device->handle, &semaphore, NULL, &surface->drawn[index]));
	surface->target.images |= UINT32_C(1) << index;
	return VK_SUCCESS;
}

static VkResult add_images(struct hud_surface *surface, const struct swapchain *swapchain)
{
	/* Where memory is allocated late, an image has none until it has been used. */
	uint32_t usable = (swapchain->flags & SWAPCHAIN_CREATE_DEFERRED_MEMORY) ? swapchain->presented_images : UINT32_MAX;

	for (uint32_t index = 0; index < swapchain->image_count; index++)
		if ((usable & ~surface->target.images) >> index & 1)
			TRY(add_image(surface, swapchain, swapchain->images[index], index));
	return VK_SUCCESS;
}

static VkResult build(struct hud_surface *surface)
{
	const struct device *device = surface->target.device;
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	TRY(gpu_create_command_pool(device, surface->family, &surface->target.pool));
	for (size_t i = 0; i < FENCES; i++)
		TRY(device->vk.CreateFence(device->handle, &fence, NULL, &surface->fences[i]));
	return VK_SUCCESS;
}

/* Replaces the offer. One that was never taken up is the painter's again. */
static void make_offer(struct hud_surface *surface, int offer)
{
	int untaken = atomic_exchange(&surface->offer, offer);

	if (untaken >= 0)
		surface->sheet_in_use[untaken] = false;
}

static VkResult offer_picture(struct hud_surface *surface, const struct swapchain *swapchain,
                              const struct hud_picture *picture)
{
	TRY(add_images(surface, swapchain));
	if (picture->serial + 1 == surface->offered_serial && surface->target.images == surface->offered_images)
		return VK_SUCCESS;
	for (int sheet = 0; sheet < 2; sheet++) {
		if (surface->sheet_in_use[sheet])
			continue;
		TRY(hud_sheet_fill(&surface->sheets[sheet], &surface->target, picture));
		surface->offered_serial = picture->serial + 1;
		surface->offered_images = surface->target.images;
		surface->sheet_in_use[sheet] = true;
		make_offer(surface, sheet);
		break;
	}
	return VK_SUCCESS;
}

VkResult hud_surface_show(struct swapchain *swapchain, struct hud_pipeline *pipeline, const struct hud_picture *picture)
{
	struct hud_surface *surface = swapchain->hud;

	if (!picture) {
		if (surface && surface->offered_serial) {
			surface->offered_serial = 0;
			make_offer(surface, NO_SHEET);
		}
		return VK_SUCCESS;
	}
	if (!surface) {
		surface = calloc(1, sizeof(*surface));
		if (!surface)
			return VK_ERROR_OUT_OF_HOST_MEMORY;
		surface->target = (struct hud_target){ .device = swapchain->device, .pipeline = pipeline };
		surface->family = swapchain->queue->family;
		surface->offer = NO_OFFER;
		surface->shown = NO_SHEET;
		surface->failure = build(surface);
		swapchain->hud = surface;
	}
	if (surface->failure == VK_SUCCESS) {
		VkResult result = offer_picture(surface, swapchain, picture);

		if (result != VK_SUCCESS)
			surface->failure = result;
	}
	return surface->failure;
}

/* Learns which submits have finished, and hands back a sheet that none of the rest uses. */
static void catch_up(struct hud_surface *surface)
{
	const struct device *device = surface->target.device;

	while (surface->finished < surface->submitted) {
		VkFence fence = surface->fences[surface->finished % FENCES];

		if (device->vk.GetFenceStatus(device->handle, fence) != VK_SUCCESS ||
		    device->vk.ResetFences(device->handle, 1, &fence) != VK_SUCCESS)
			break;
		surface->finished++;
	}
	for (int sheet = 0; sheet < 2; sheet++) {
		if (sheet != surface->shown && surface->sheet_last_submit[sheet] &&
		    surface->sheet_last_submit[sheet] <= surface->finished) {
			surface->sheet_last_submit[sheet] = 0;
			surface->sheet_in_use[sheet] = false;
		}
	}
}

static void take_offer(struct hud_surface *surface)
{
	int offer = surface->offer == NO_OFFER ? NO_OFFER : atomic_exchange(&surface->offer, NO_OFFER);

	if (offer == NO_OFFER)
		return;
	if (surface->shown >= 0 && !surface->sheet_last_submit[surface->shown])
		surface->sheet_in_use[surface->shown] = false;
	surface->shown = offer;
}

bool hud_surface_draw(struct hud_surface *surface, struct queue *queue, uint32_t image, VkPresentInfoKHR *present)
{
	if (surface->failure != VK_SUCCESS || queue->device->lost)
		return false;
	take_offer(surface);
	catch_up(surface);
	if (surface->shown < 0 || image >= HUD_IMAGES_MAX || !(surface->sheets[surface->shown].images >> image & 1))
		return false;

	const struct hud_sheet *sheet = &surface->sheets[surface->shown];
	bool uploads = !surface->sheet_last_submit[surface->shown];
	/* Nothing orders this queue after an upload on another. */
	bool upload_unseen = !uploads && queue != surface->upload_queue && surface->finished < surface->upload_submit;

	if (queue->family != surface->family || upload_unseen || surface->submitted - surface->finished == FENCES ||
	    present->waitSemaphoreCount > WAIT_SEMAPHORES_MAX)
		return false;

	VkPipelineStageFlags stages[WAIT_SEMAPHORES_MAX];

	for (uint32_t i = 0; i < present->waitSemaphoreCount; i++)
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

	const VkCommandBuffer commands[] = { sheet->upload, sheet->draws[image] };
	VkSubmitInfo submit = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.waitSemaphoreCount = present->waitSemaphoreCount,
		.pWaitSemaphores = present->pWaitSemaphores,
		.pWaitDstStageMask = stages,
		.commandBufferCount = 1 + uploads,
		.pCommandBuffers = &commands[!uploads],
		.signalSemaphoreCount = 1,
		.pSignalSemaphores = &surface->drawn[image],
	};

	VkResult result =
		queue->device->vk.QueueSubmit(queue->handle, 1, &submit, surface->fences[surface->submitted % FENCES]);

	if (result != VK_SUCCESS) {
		surface->failure = result;
		return false;
	}
	surface->sheet_last_submit[surface->shown] = ++surface->submitted;
	if (uploads) {
		surface->upload_submit = surface->submitted;
		surface->upload_queue = queue;
	}
	present->waitSemaphoreCount = 1;
	present->pWaitSemaphores = submit.pSignalSemaphores;
	return true;
}

bool hud_surface_was_first_draw(struct hud_surface *surface)
{
	return surface->submitted == 1 && !atomic_exchange(&surface->target.pipeline->has_drawn, true);
}

void hud_surface_presented(struct hud_surface *surface, VkResult result)
{
	/* Such a present has not waited on our semaphore, which can then never be signalled again. */
	if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
		surface->failure = result;
}

void hud_surface_release_images(struct hud_surface *surface)
{
	if (!surface)
		return;

	const struct device *device = surface->target.device;

	for (; surface->finished < surface->submitted && !surface->still_running; surface->finished++)
		surface->still_running =
			device->vk.WaitForFences(device->handle, 1, &surface->fences[surface->finished % FENCES], VK_TRUE,
		                             DRAIN_TIMEOUT_NS) == VK_TIMEOUT;
	if (surface->still_running) {
		log_problem("the GPU has not finished drawing the HUD, whose memory is left to it");
		return;
	}
	device->vk.DestroyCommandPool(device->handle, surface->target.pool, NULL);
	for (size_t i = 0; i < HUD_IMAGES_MAX; i++) {
		device->vk.DestroyFramebuffer(device->handle, surface->target.framebuffers[i], NULL);
		device->vk.DestroyImageView(device->handle, surface->views[i], NULL);
	}
}

void hud_surface_destroy(struct hud_surface *surface)
{
	if (surface && !surface->still_running) {
		const struct device *device = surface->target.device;

		for (int sheet = 0; sheet < 2; sheet++)
			hud_sheet_finish(&surface->sheets[sheet], device);
		for (size_t i = 0; i < HUD_IMAGES_MAX; i++)
			device->vk.DestroySemaphore(device->handle, surface->drawn[i], NULL);
		for (size_t i = 0; i < FENCES; i++)
			device->vk.DestroyFence(device->handle, surface->fences[i], NULL);
	}
	free(surface);
}
