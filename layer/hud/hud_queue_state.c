#include "layer/hud/hud_queue_state.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"
#include "layer/swapchain/pre_present_submit.h"
#include "session/session.h"

#define FENCES 24
/* Querying and resetting a fence are system calls in most drivers. So fences are retired several at a time, once enough
 * later submits have followed that they are likely to have signalled. */
#define RETIRED_AT_ONCE 8
#define FOLLOWING 4
#define DRAIN_TIMEOUT_NS (5 * NS_PER_S)

/* The values of `offer` and `shown` that are not a texture's index. */
enum {
	NO_TEXTURE = -1,
	NO_OFFER = -2,
};

enum first_draw {
	FIRST_DRAW_NOT_RUNNING,
	FIRST_DRAW_BEING_SUBMITTED,
	FIRST_DRAW_SUBMITTED,
};

struct hud_queue_state {
	struct hud_target target;
	const struct queue *queue;
	struct hud_texture textures[2];
	_Atomic bool texture_in_use[2];
	_Atomic int offer;
	_Atomic VkResult failure;
	_Atomic enum first_draw first_draw;
	/* One semaphore for each image, since only acquiring an image again shows that its present is done with it. */
	VkSemaphore drawn[HUD_IMAGES_MAX];
	VkFence fences[FENCES];

	/* Used only on the session thread. */
	uint64_t offered_serial; /* 0 while hidden. */
	uint32_t offered_images;
	bool has_reported_failure;
	float offered_white;

	/* Used only on the presenting thread. Submits are counted from 1. */
	int shown;
	uint64_t submitted, finished;
	uint64_t texture_last_submit[2];
	bool still_running;
	bool is_compiling; /* As last reported to session_count_compiles. */
};

static VkResult add_image(struct hud_queue_state *queue_state, uint32_t index)
{
	struct hud_target *target = &queue_state->target;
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
	TRY(GPU_MAKE(device, CreateSemaphore, &semaphore, &queue_state->drawn[index]));
	target->images |= UINT32_C(1) << index;
	return VK_SUCCESS;
}

static VkResult add_images(struct hud_queue_state *queue_state)
{
	const struct swapchain *swapchain = queue_state->target.swapchain;
	/* With deferred allocation, an image has no memory until the game has used it. */
	uint32_t usable = (swapchain->flags & SWAPCHAIN_CREATE_DEFERRED_MEMORY) ? swapchain->presented_images : UINT32_MAX;

	for (uint32_t index = 0; index < swapchain->image_count; index++)
		if ((usable & ~queue_state->target.images) >> index & 1)
			TRY(add_image(queue_state, index));
	return VK_SUCCESS;
}

static VkResult build(struct hud_queue_state *queue_state)
{
	const struct device *device = queue_state->target.device;
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	TRY(gpu_create_command_pool(device, queue_state->queue->family, &queue_state->target.pool));
	for (size_t i = 0; i < FENCES; i++)
		TRY(GPU_MAKE(device, CreateFence, &fence, &queue_state->fences[i]));
	return VK_SUCCESS;
}

/* Replaces the offer. If the presenting thread never took the old texture, that texture becomes free. */
static void make_offer(struct hud_queue_state *queue_state, int offer)
{
	int untaken = atomic_exchange(&queue_state->offer, offer);

	if (untaken >= 0)
		queue_state->texture_in_use[untaken] = false;
}

static VkResult offer_picture(struct hud_queue_state *queue_state, const struct hud_picture *picture, float white)
{
	TRY(add_images(queue_state));
	if (picture->serial + 1 == queue_state->offered_serial &&
	    queue_state->target.images == queue_state->offered_images && white == queue_state->offered_white)
		return VK_SUCCESS;
	/* While the game presents from another queue, nothing takes the offer. Withdraw it, so that it is not stale. */
	if (queue_state->texture_in_use[0] && queue_state->texture_in_use[1] && queue_state->offer >= 0) {
		make_offer(queue_state, NO_OFFER);
		queue_state->offered_images = 0;
	}
	for (int texture = 0; texture < 2; texture++) {
		if (queue_state->texture_in_use[texture])
			continue;
		TRY(hud_texture_fill(&queue_state->textures[texture], &queue_state->target, picture, white));
		queue_state->offered_serial = picture->serial + 1;
		queue_state->offered_images = queue_state->target.images;
		queue_state->offered_white = white;
		queue_state->texture_in_use[texture] = true;
		make_offer(queue_state, texture);
		break;
	}
	return VK_SUCCESS;
}

struct hud_queue_state *hud_queue_state_create(const struct swapchain *swapchain, const struct queue *queue,
                                               struct hud_pipeline *pipeline)
{
	struct hud_queue_state *queue_state = calloc(1, sizeof(*queue_state));

	if (!queue_state)
		return NULL;
	queue_state->target =
		(struct hud_target){ .device = swapchain->device, .swapchain = swapchain, .pipeline = pipeline };
	queue_state->queue = queue;
	queue_state->offer = NO_OFFER;
	queue_state->shown = NO_TEXTURE;
	queue_state->failure = build(queue_state);
	return queue_state;
}

VkResult hud_queue_state_show(struct hud_queue_state *queue_state, const struct hud_picture *picture, float white)
{
	if (!picture) {
		if (queue_state->offered_serial)
			make_offer(queue_state, NO_TEXTURE);
		queue_state->offered_serial = 0;
		return VK_SUCCESS;
	}
	if (queue_state->failure == VK_SUCCESS) {
		VkResult result = offer_picture(queue_state, picture, white);

		if (result != VK_SUCCESS)
			queue_state->failure = result;
	}

	VkResult failure = queue_state->failure;

	queue_state->has_reported_failure = failure != VK_SUCCESS;
	return failure;
}

static void set_compiling(struct hud_queue_state *queue_state, bool is_compiling)
{
	if (is_compiling != queue_state->is_compiling)
		session_count_compiles(is_compiling ? 1 : -1);
	queue_state->is_compiling = is_compiling;
}

static bool succeeds(struct hud_queue_state *queue_state, VkResult result)
{
	if (result < 0) {
		queue_state->failure = result;
		set_compiling(queue_state, false);
	}
	return result == VK_SUCCESS;
}

/* Returns whether that submit has finished. A queue signals fences in order, so all earlier ones are retired too. */
static bool retire_up_to(struct hud_queue_state *queue_state, uint64_t submit)
{
	const struct device *device = queue_state->target.device;
	VkFence fences[FENCES];
	uint32_t count = 0;

	if (submit <= queue_state->finished)
		return true;
	if (!succeeds(queue_state, device->vk.GetFenceStatus(device->handle, queue_state->fences[(submit - 1) % FENCES])))
		return false;
	if (!queue_state->finished)
		queue_state->first_draw = FIRST_DRAW_NOT_RUNNING;
	for (uint64_t before = queue_state->finished; before < submit; before++)
		fences[count++] = queue_state->fences[before % FENCES];
	if (!succeeds(queue_state, device->vk.ResetFences(device->handle, count, fences)))
		return false;
	queue_state->finished = submit;
	return true;
}

/* Frees finished fences, and returns to the session thread any texture that no running submit uses. */
static void reclaim_finished(struct hud_queue_state *queue_state)
{
	if (queue_state->is_compiling && retire_up_to(queue_state, 1))
		set_compiling(queue_state, false);
	if (queue_state->submitted - queue_state->finished >= RETIRED_AT_ONCE + FOLLOWING)
		retire_up_to(queue_state, queue_state->finished + RETIRED_AT_ONCE);
	for (int texture = 0; texture < 2; texture++) {
		if (texture != queue_state->shown && queue_state->texture_last_submit[texture] &&
		    retire_up_to(queue_state, queue_state->texture_last_submit[texture])) {
			queue_state->texture_last_submit[texture] = 0;
			queue_state->texture_in_use[texture] = false;
		}
	}
}

static void take_offer(struct hud_queue_state *queue_state)
{
	int offer = queue_state->offer == NO_OFFER ? NO_OFFER : atomic_exchange(&queue_state->offer, NO_OFFER);

	if (offer == NO_OFFER)
		return;
	if (queue_state->shown >= 0 && !queue_state->texture_last_submit[queue_state->shown])
		queue_state->texture_in_use[queue_state->shown] = false;
	queue_state->shown = offer;
}

bool hud_queue_state_draw(struct hud_queue_state *queue_state, uint32_t image, VkPresentInfoKHR *present)
{
	const struct queue *queue = queue_state->queue;

	if (queue_state->failure != VK_SUCCESS || queue->device->lost)
		return false;
	take_offer(queue_state);
	reclaim_finished(queue_state);
	if (queue_state->shown < 0 || image >= HUD_IMAGES_MAX ||
	    !(queue_state->textures[queue_state->shown].images >> image & 1))
		return false;

	const struct hud_texture *texture = &queue_state->textures[queue_state->shown];
	bool uploads = !queue_state->texture_last_submit[queue_state->shown];

	if (queue_state->submitted - queue_state->finished == FENCES || !pre_present_fits(present))
		return false;

	const VkCommandBuffer commands[] = { texture->upload, texture->draws[image] };
	const struct pre_present_submit drawing = { &commands[!uploads], 1 + uploads, &queue_state->drawn[image],
		                                        queue_state->fences[queue_state->submitted % FENCES] };

	if (!queue_state->submitted) {
		queue_state->first_draw = FIRST_DRAW_BEING_SUBMITTED;
		set_compiling(queue_state, device_is_software(queue->device) && !queue_state->target.pipeline->has_drawn);
	}

	VkResult result = pre_present_submit(queue, &drawing, present);

	if (!queue_state->submitted)
		queue_state->first_draw = result == VK_SUCCESS ? FIRST_DRAW_SUBMITTED : FIRST_DRAW_NOT_RUNNING;
	if (!succeeds(queue_state, result))
		return false;
	queue_state->texture_last_submit[queue_state->shown] = ++queue_state->submitted;
	return true;
}

bool hud_queue_state_was_first_draw(struct hud_queue_state *queue_state)
{
	return queue_state->submitted == 1 && !atomic_exchange(&queue_state->target.pipeline->has_drawn, true);
}

void hud_queue_state_await_first_draw(const struct hud_queue_state *queue_state)
{
	const struct device *device = queue_state->target.device;

	/* Polls instead of waiting, since the presenting thread resets the fence once it has signalled. */
	for (int64_t deadline_ns = clock_now_ns() + DRAIN_TIMEOUT_NS; clock_now_ns() < deadline_ns; usleep(1000)) {
		enum first_draw state = queue_state->first_draw;

		if (state == FIRST_DRAW_NOT_RUNNING ||
		    (state == FIRST_DRAW_SUBMITTED &&
		     device->vk.GetFenceStatus(device->handle, queue_state->fences[0]) != VK_NOT_READY))
			return;
	}
}

void hud_queue_state_release_images(struct hud_queue_state *queue_state)
{
	const struct device *device = queue_state->target.device;

	for (; queue_state->finished < queue_state->submitted && !queue_state->still_running; queue_state->finished++)
		queue_state->still_running =
			!gpu_await(device, queue_state->fences[queue_state->finished % FENCES], DRAIN_TIMEOUT_NS);
	set_compiling(queue_state, false);
	if (queue_state->still_running) {
		log_problem("the GPU has not finished drawing the HUD, whose memory is left to it");
		return;
	}
	device->vk.DestroyCommandPool(device->handle, queue_state->target.pool, NULL);
	for (size_t i = 0; i < HUD_IMAGES_MAX; i++) {
		device->vk.DestroyFramebuffer(device->handle, queue_state->target.framebuffers[i], NULL);
		device->vk.DestroyImageView(device->handle, queue_state->target.views[i], NULL);
	}
}

void hud_queue_state_destroy(struct hud_queue_state *queue_state)
{
	if (queue_state->failure != VK_SUCCESS && queue_state->failure != VK_ERROR_DEVICE_LOST &&
	    !queue_state->has_reported_failure)
		LOG_ONCE("the HUD was off until its swapchain ended: %s", result_name(queue_state->failure));
	if (!queue_state->still_running) {
		const struct device *device = queue_state->target.device;

		for (int texture = 0; texture < 2; texture++)
			hud_texture_finish(&queue_state->textures[texture], device);
		for (size_t i = 0; i < HUD_IMAGES_MAX; i++)
			pre_present_discard(queue_state->queue->device, queue_state->drawn[i]);
		for (size_t i = 0; i < FENCES; i++)
			device->vk.DestroyFence(device->handle, queue_state->fences[i], NULL);
	}
	free(queue_state);
}
