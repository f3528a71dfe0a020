/* The hook for presents: limits and marks the frame, and has a capture's picture copied and the HUD drawn. */
#include <string.h>

#include "base/clock.h"
#include "layer/buffers/counts.h"
#include "layer/calls.h"
#include "layer/capture_copy.h"
#include "layer/display.h"
#include "layer/gpu_timer.h"
#include "layer/hud/surface.h"
#include "layer/interlude.h"
#include "layer/limiter.h"
#include "layer/present_mode.h"
#include "layer/presents.h"
#include "layer/session.h"
#include "layer/settings.h"

#define CHAIN_COPIES_MAX 8
#define HELD_MAX 8

/* Room for any structure that chained_size knows. */
union chain_copy {
	VkBaseOutStructure base;
	VkDeviceGroupPresentInfoKHR largest; // cppcheck-suppress unusedStructMember
};

/* 0 for a structure whose size we do not know. */
static size_t chained_size(VkStructureType type)
{
	switch ((uint32_t)type) {
	case VK_STRUCTURE_TYPE_DEVICE_GROUP_PRESENT_INFO_KHR:
		return sizeof(VkDeviceGroupPresentInfoKHR);
	/* All of these are a count and one array. */
	case VK_STRUCTURE_TYPE_PRESENT_ID_KHR:
	case VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR:
	case VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE:
	case STRUCTURE_TYPE_PRESENT_ID_2:
	case STRUCTURE_TYPE_PRESENT_FENCE_INFO:
	case STRUCTURE_TYPE_PRESENT_MODE_INFO:
		return sizeof(VkPresentIdKHR);
	default:
		return 0;
	}
}

/* The chain, or a copy of it that lacks the structure of this type. */
static const void *without(const void *chain, VkStructureType type, union chain_copy *copies)
{
	const VkBaseInStructure *unwanted = chain_find(chain, type);
	size_t count = 0;

	if (!unwanted)
		return chain;
	for (const VkBaseInStructure *node = chain; node != unwanted; node = node->pNext, count++) {
		if (count == CHAIN_COPIES_MAX || !chained_size(node->sType))
			return chain;
		memcpy(&copies[count], node, chained_size(node->sType));
		copies[count].base.pNext =
			node->pNext == unwanted ? (VkBaseOutStructure *)unwanted->pNext : &copies[count + 1].base;
	}
	return count ? (const void *)copies : unwanted->pNext;
}

static void mark_frame(struct swapchain *swapchain, struct queue *queue, uint32_t image, int64_t at_ns,
                       int64_t limit_ns, const struct timing *timing)
{
	struct present present = {
		.at_ns = at_ns,
		.limit_ns = limit_ns,
		.window = swapchain->window,
		.pixels = (uint64_t)swapchain->extent.width * swapchain->extent.height,
		.swapchain = swapchain->serial,
		.batches = gpu_timer_batches(),
		.tid = timing_tid(timing),
		.gpu_timing = settings_gpu_timing(),
		.is_software = swapchain->device->abilities.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
		.only_window = swapchain_is_alone(),
	};
	uint32_t image_bit = image < HUD_IMAGES_MAX ? UINT32_C(1) << image : 0;

	atomic_store_explicit(&swapchain->queue, queue, memory_order_relaxed);
	if (!(swapchain->presented_images & image_bit))
		swapchain->presented_images |= image_bit;
	presents_push(&present);
}

/* The frame ends where the timed call began. */
static void end_frame(struct device *device, struct queue *queue, const VkPresentInfoKHR *info, int64_t limit_ns,
                      struct timing *timing)
{
	int64_t at_ns = timing->log ? timing->call.start_ns : clock_now_ns();

	timing->call.presents = true;
	if (settings_inspection()->counts)
		counts_end_frame(at_ns);
	for (uint32_t i = 0; i < info->swapchainCount; i++) {
		struct swapchain *swapchain = handle_map_find(&device->swapchains, HANDLE_BITS(info->pSwapchains[i]));

		if (swapchain)
			mark_frame(swapchain, queue, info->pImageIndices[i], at_ns, limit_ns, timing);
		if (swapchain && swapchain->native.wayland.display)
			wayland_seats_collect(swapchain->native.wayland.display, at_ns);
	}
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);
	VkPresentInfoKHR ours = *info;
	struct hud_surface *drawn = NULL;
	bool copied = false;
	struct swapchain *held[HELD_MAX];
	size_t held_count = 0;
	struct timing timing;
	int64_t limit_ns = settings_frame_interval_ns();
	bool first = !device->presented && !atomic_exchange(&device->presented, true);

	/* Before anything else looks for them. */
	for (uint32_t i = 0; i < info->swapchainCount && held_count < HELD_MAX; i++) {
		held[held_count] = swapchain_hold(device, info->pSwapchains[i]);
		held_count += held[held_count] != NULL;
	}
	if (first)
		session_open();
	timing_begin(&timing, CALL_DISPLAY, "vkQueuePresentKHR");
	if (!limit_ns)
		end_frame(device, queue, info, 0, &timing);
	for (uint32_t i = 0; i < info->swapchainCount; i++) {
		struct swapchain *swapchain = handle_map_find(&device->swapchains, HANDLE_BITS(info->pSwapchains[i]));
		struct hud_surface *hud = swapchain ? swapchain->hud : NULL;
		struct capture_copy *copy = swapchain ? swapchain->capture : NULL;

		/* Each submit waits on the one before, so the picture is taken before the HUD is drawn. */
		if (copy && queue && !copied)
			copied = capture_copy_submit(copy, queue, info->pImageIndices[i], &ours);
		if (hud && queue && !drawn && hud_surface_draw(hud, queue, info->pImageIndices[i], &ours))
			drawn = hud;
	}
	/* After our submits, so that the GPU draws the HUD meanwhile, and their cost does not shift the release. */
	if (limit_ns) {
		timing_charge_us(&timing);
		timing_end(&timing);
		limiter_wait(device, info, limit_ns);
		timing_begin(&timing, CALL_DISPLAY, "vkQueuePresentKHR");
		end_frame(device, queue, info, limit_ns, &timing);
	}

	union chain_copy copies[2][CHAIN_COPIES_MAX];
	struct display_tag tag;

	/* A game that presents only what changed would leave the HUD stale. */
	if (drawn)
		ours.pNext = without(ours.pNext, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR, copies[0]);
	if (present_mode_overrules(device, info))
		ours.pNext = without(ours.pNext, STRUCTURE_TYPE_PRESENT_MODE_INFO, copies[1]);
	present_mode_note(device, &ours);
	display_tag_present(device, &ours, &tag);
	if (first)
		session_start(device);
	timing_charge_us(&timing);
	/* A software driver compiles a pipeline when it first draws, and its present waits for that. */
	if (drawn && hud_surface_was_first_draw(drawn) &&
	    device->abilities.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
		timing_charge_us_all(&timing);

	VkResult result = device->vk.QueuePresentKHR(handle, &ours);

	display_presented(&tag, &ours, result);
	if (drawn || copied)
		result = interlude_presented(queue, &ours, info, result);
	while (held_count)
		swapchain_release(held[--held_count]);
	timing_end(&timing);
	return device_checked(device, result);
}

const struct hook present_hooks[] = { HOOK(QueuePresentKHR), { 0 } };
