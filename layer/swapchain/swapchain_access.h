/* Decides how Culprit draws on and reads a swapchain's images, and which image usages it must add for that. */
#pragma once

#include "layer/objects.h"

/* Call before creating the swapchain. Sets its HUD methods and any reasons for none. Returns the usages to add. */
VkImageUsageFlags swapchain_access_plan(struct swapchain *swapchain, const VkSwapchainCreateInfoKHR *info);

/* Returns how the HUD is blended when that queue presents. Any thread. */
enum hud_method swapchain_access_method(const struct swapchain *swapchain, const struct queue *queue);

bool swapchain_access_wants_imageless(const VkDeviceCreateInfo *info);

/* Room for swapchain_access_hide_usages. */
struct view_request {
	VkImageViewCreateInfo info;
	VkImageViewUsageCreateInfo usage;
};

/* An imageless framebuffer accepts only views with exactly the usages that the game named. So this returns a request
 * for a view of a swapchain image without the usages that Culprit added. Any thread. */
static inline const VkImageViewCreateInfo *
swapchain_access_hide_usages(struct device *device, const VkImageViewCreateInfo *info, struct view_request *room)
{
	const struct swapchain *swapchain = handle_map_find(&device->widened_images, HANDLE_BITS(info->image));

	if (!swapchain || chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO))
		return info;
	room->usage = (VkImageViewUsageCreateInfo){
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
		.pNext = info->pNext,
		.usage = swapchain->game_usage,
	};
	room->info = *info;
	room->info.pNext = &room->usage;
	return &room->info;
}
