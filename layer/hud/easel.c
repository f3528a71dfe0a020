#include "layer/hud/easel.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"
#include "layer/interlude.h"
#include "layer/painter.h"

#define FENCES 24
/* Asking after a fence, and resetting it, are system calls in most drivers. So they are retired several at a time, once
 * enough have followed for these to be finished. */
#define RETIRED_AT_ONCE 8
#define FOLLOWING 4
#define DRAIN_TIMEOUT_NS (5 * NS_PER_S)

/* Besides a sheet's index. */
enum {
	NO_SHEET = -1,
	NO_OFFER = -2,
};

enum first_draw {
	FIRST_DRAW_NOT_RUNNING,
	FIRST_DRAW_BEING_SUBMITTED,
	FIRST_DRAW_SUBMITTED,
};

struct hud_easel {
	struct hud_target target;
	const struct queue *queue;
	struct hud_sheet sheets[2];
	_Atomic bool sheet_in_use[2];
	_Atomic int offer;
	_Atomic VkResult failure;
	_Atomic enum first_draw first_draw;
	/* One for each image, since only acquiring an image again shows that its present is done with the semaphore. */
	VkSemaphore drawn[HUD_IMAGES_MAX];
	VkFence fences[FENCES];

	/* The painter's. */
	uint64_t offered_serial; /* 0 while hidden. */
	uint32_t offered_images;
	bool knows_of_failure;
	float offered_white;

	/* The presenting thread's. Submits are counted from 1. */
	int shown;
	uint64_t submitted, finished;
	uint64_t sheet_last_submit[2];
	bool still_running;
	bool is_compiling; /* As the painter was last told. */
};

static VkResult add_image(struct hud_easel *easel, uint32_t index)
{
	struct hud_target *target = &easel->target;
	const struct swapchain *swapchain = target->swapchain;
	const struct device *device = target->device;
	const enum hud_method method = target->pipeline->recipe.method;
	/* With a mutable format the image may have usages that its own format does not allow. */
	VkImageViewUsageCreateInfo only_ours = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
		.usage = method == HUD_BY_QUAD ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_STORAGE_BIT,
	};
	VkImageViewCreateInfo view = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
		.pNext = (swapchain->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) ? &only_ours : NULL,
		.image = swapchain->images[index],
		.viewType = VK_IMAGE_VIEW_TYPE_2D,
		.format = swapchain->format,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
	};
	VkFramebufferCreateInfo framebuffer = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
		.renderPass = target->pipeline->pass,
		.attachmentCount = 1,
		.pAttachments = &target->views[index],
		.width = swapchain->extent.width,
		.height = swapchain->extent.height,
		.layers = 1,
	};
	VkSemaphoreCreateInfo semaphore = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };

	if (method != HUD_BY_COPY)
		TRY(GPU_MAKE(device, CreateImageView, &view, &target->views[index]));
	if (method == HUD_BY_QUAD)
		TRY(GPU_MAKE(device, CreateFramebuffer, &framebuffer, &target->framebuffers[index]));
	TRY(GPU_MAKE(device, CreateSemaphore, &semaphore, &easel->drawn[index]));
	target->images |= UINT32_C(1) << index;
	return VK_SUCCESS;
}

static VkResult add_images(struct hud_easel *easel)
{
	const struct swapchain *swapchain = easel->target.swapchain;
	/* Where memory is allocated late, an image has none until it has been used. */
	uint32_t usable = (swapchain->flags & SWAPCHAIN_CREATE_DEFERRED_MEMORY) ? swapchain->presented_images : UINT32_MAX;

	for (uint32_t index = 0; index < swapchain->image_count; index++)
		if ((usable & ~easel->target.images) >> index & 1)
			TRY(add_image(easel, index));
	return VK_SUCCESS;
}

static VkResult build(struct hud_easel *easel)
{
	const struct device *device = easel->target.device;
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	TRY(gpu_create_command_pool(device, easel->queue->family, &easel->target.pool));
	for (size_t i = 0; i < FENCES; i++)
		TRY(GPU_MAKE(device, CreateFence, &fence, &easel->fences[i]));
	return VK_SUCCESS;
}

/* Replaces the offer. One that was never taken up is the painter's again. */
static void make_offer(struct hud_easel *easel, int offer)
{
	int untaken = atomic_exchange(&easel->offer, offer);

	if (untaken >= 0)
		easel->sheet_in_use[untaken] = false;
}

static VkResult offer_picture(struct hud_easel *easel, const struct hud_picture *picture, float white)
{
	TRY(add_images(easel));
	if (picture->serial + 1 == easel->offered_serial && easel->target.images == easel->offered_images &&
	    white == easel->offered_white)
		return VK_SUCCESS;
	/* While the game presents from another queue, an offer would lie here and grow old. */
	if (easel->sheet_in_use[0] && easel->sheet_in_use[1] && easel->offer >= 0) {
		make_offer(easel, NO_OFFER);
		easel->offered_images = 0;
	}
	for (int sheet = 0; sheet < 2; sheet++) {
		if (easel->sheet_in_use[sheet])
			continue;
		TRY(hud_sheet_fill(&easel->sheets[sheet], &easel->target, picture, white));
		easel->offered_serial = picture->serial + 1;
		easel->offered_images = easel->target.images;
		easel->offered_white = white;
		easel->sheet_in_use[sheet] = true;
		make_offer(easel, sheet);
		break;
	}
	return VK_SUCCESS;
}

struct hud_easel *hud_easel_create(const struct swapchain *swapchain, const struct queue *queue,
                                   struct hud_pipeline *pipeline)
{
	struct hud_easel *easel = calloc(1, sizeof(*easel));

	if (!easel)
		return NULL;
	easel->target = (struct hud_target){ .device = swapchain->device, .swapchain = swapchain, .pipeline = pipeline };
	easel->queue = queue;
	easel->offer = NO_OFFER;
	easel->shown = NO_SHEET;
	easel->failure = build(easel);
	return easel;
}

VkResult hud_easel_show(struct hud_easel *easel, const struct hud_picture *picture, float white)
{
	if (!picture) {
		if (easel->offered_serial) {
			easel->offered_serial = 0;
			make_offer(easel, NO_SHEET);
		}
		return VK_SUCCESS;
	}
	if (easel->failure == VK_SUCCESS) {
		VkResult result = offer_picture(easel, picture, white);

		if (result != VK_SUCCESS)
			easel->failure = result;
	}

	VkResult failure = easel->failure;

	easel->knows_of_failure = failure != VK_SUCCESS;
	return failure;
}

static void set_compiling(struct hud_easel *easel, bool is_compiling)
{
	if (is_compiling != easel->is_compiling)
		painter_count_compiles(is_compiling ? 1 : -1);
	easel->is_compiling = is_compiling;
}

static bool succeeds(struct hud_easel *easel, VkResult result)
{
	if (result < 0) {
		easel->failure = result;
		set_compiling(easel, false);
	}
	return result == VK_SUCCESS;
}

/* Whether that submit has finished. A queue signals its fences in order, so then all before it have. */
static bool retire_up_to(struct hud_easel *easel, uint64_t submit)
{
	const struct device *device = easel->target.device;
	VkFence fences[FENCES];
	uint32_t count = 0;

	if (submit <= easel->finished)
		return true;
	if (!succeeds(easel, device->vk.GetFenceStatus(device->handle, easel->fences[(submit - 1) % FENCES])))
		return false;
	if (!easel->finished)
		easel->first_draw = FIRST_DRAW_NOT_RUNNING;
	for (uint64_t before = easel->finished; before < submit; before++)
		fences[count++] = easel->fences[before % FENCES];
	if (!succeeds(easel, device->vk.ResetFences(device->handle, count, fences)))
		return false;
	easel->finished = submit;
	return true;
}

/* Keeps fences free, and hands back a sheet that no running submit uses. */
static void catch_up(struct hud_easel *easel)
{
	if (easel->is_compiling && retire_up_to(easel, 1))
		set_compiling(easel, false);
	if (easel->submitted - easel->finished >= RETIRED_AT_ONCE + FOLLOWING)
		retire_up_to(easel, easel->finished + RETIRED_AT_ONCE);
	for (int sheet = 0; sheet < 2; sheet++) {
		if (sheet != easel->shown && easel->sheet_last_submit[sheet] &&
		    retire_up_to(easel, easel->sheet_last_submit[sheet])) {
			easel->sheet_last_submit[sheet] = 0;
			easel->sheet_in_use[sheet] = false;
		}
	}
}

static void take_offer(struct hud_easel *easel)
{
	int offer = easel->offer == NO_OFFER ? NO_OFFER : atomic_exchange(&easel->offer, NO_OFFER);

	if (offer == NO_OFFER)
		return;
	if (easel->shown >= 0 && !easel->sheet_last_submit[easel->shown])
		easel->sheet_in_use[easel->shown] = false;
	easel->shown = offer;
}

bool hud_easel_draw(struct hud_easel *easel, uint32_t image, VkPresentInfoKHR *present)
{
	const struct queue *queue = easel->queue;

	if (easel->failure != VK_SUCCESS || queue->device->lost)
		return false;
	take_offer(easel);
	catch_up(easel);
	if (easel->shown < 0 || image >= HUD_IMAGES_MAX || !(easel->sheets[easel->shown].images >> image & 1))
		return false;

	const struct hud_sheet *sheet = &easel->sheets[easel->shown];
	bool uploads = !easel->sheet_last_submit[easel->shown];

	if (easel->submitted - easel->finished == FENCES || !interlude_fits(present))
		return false;

	const VkCommandBuffer commands[] = { sheet->upload, sheet->draws[image] };
	const struct interlude drawing = { &commands[!uploads], 1 + uploads, &easel->drawn[image],
		                               easel->fences[easel->submitted % FENCES] };

	if (!easel->submitted) {
		easel->first_draw = FIRST_DRAW_BEING_SUBMITTED;
		set_compiling(easel, device_is_software(queue->device) && !easel->target.pipeline->has_drawn);
	}

	VkResult result = interlude_submit(queue, &drawing, present);

	if (!easel->submitted)
		easel->first_draw = result == VK_SUCCESS ? FIRST_DRAW_SUBMITTED : FIRST_DRAW_NOT_RUNNING;
	if (!succeeds(easel, result))
		return false;
	easel->sheet_last_submit[easel->shown] = ++easel->submitted;
	return true;
}

bool hud_easel_was_first_draw(struct hud_easel *easel)
{
	return easel->submitted == 1 && !atomic_exchange(&easel->target.pipeline->has_drawn, true);
}

void hud_easel_await_first_draw(const struct hud_easel *easel)
{
	const struct device *device = easel->target.device;

	/* It only asks, since the presenting thread resets the fence once it has signalled. */
	for (int64_t deadline_ns = clock_now_ns() + DRAIN_TIMEOUT_NS; clock_now_ns() < deadline_ns; usleep(1000)) {
		enum first_draw state = easel->first_draw;

		if (state == FIRST_DRAW_NOT_RUNNING ||
		    (state == FIRST_DRAW_SUBMITTED &&
		     device->vk.GetFenceStatus(device->handle, easel->fences[0]) != VK_NOT_READY))
			return;
	}
}

void hud_easel_release_images(struct hud_easel *easel)
{
	const struct device *device = easel->target.device;

	for (; easel->finished < easel->submitted && !easel->still_running; easel->finished++)
		easel->still_running = !gpu_await(device, easel->fences[easel->finished % FENCES], DRAIN_TIMEOUT_NS);
	set_compiling(easel, false);
	if (easel->still_running) {
		log_problem("the GPU has not finished drawing the HUD, whose memory is left to it");
		return;
	}
	device->vk.DestroyCommandPool(device->handle, easel->target.pool, NULL);
	for (size_t i = 0; i < HUD_IMAGES_MAX; i++) {
		device->vk.DestroyFramebuffer(device->handle, easel->target.framebuffers[i], NULL);
		device->vk.DestroyImageView(device->handle, easel->target.views[i], NULL);
	}
}

void hud_easel_destroy(struct hud_easel *easel)
{
	if (easel->failure != VK_SUCCESS && easel->failure != VK_ERROR_DEVICE_LOST && !easel->knows_of_failure)
		LOG_ONCE("the HUD was off until its swapchain ended: %s", result_name(easel->failure));
	if (!easel->still_running) {
		const struct device *device = easel->target.device;

		for (int sheet = 0; sheet < 2; sheet++)
			hud_sheet_finish(&easel->sheets[sheet], device);
		for (size_t i = 0; i < HUD_IMAGES_MAX; i++)
			interlude_discard(easel->queue->device, easel->drawn[i]);
		for (size_t i = 0; i < FENCES; i++)
			device->vk.DestroyFence(device->handle, easel->fences[i], NULL);
	}
	free(easel);
}
