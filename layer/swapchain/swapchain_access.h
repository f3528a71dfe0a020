/* How we can reach a swapchain's images, to draw on them and to read them, and the usages which that takes. */
#pragma once

#include "layer/objects.h"

/* Before the swapchain is created. Fills in its methods and reasons, and returns the usages to add to the game's. */
VkImageUsageFlags swapchain_access_plan(struct swapchain *swapchain, const VkSwapchainCreateInfoKHR *info);

/* Any thread. */
enum hud_method swapchain_access_method(const struct swapchain *swapchain, const struct queue *queue);

/* Whether the game asks for imageless framebuffers. */
bool swapchain_access_wants_imageless(const VkDeviceCreateInfo *info);

/* Room for swapchain_access_hide_usages. */
struct view_request {
	VkImageViewCreateInfo info;
	VkImageViewUsageCreateInfo usage;
};

/* An imageless framebuffer takes only views whose usages are just those that the game named. So a view of a swapchain's
 * image is made without the ones that we added. Any thread. */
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
