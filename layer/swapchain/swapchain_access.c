#include "layer/swapchain/swapchain_access.h"

#include "base/text.h"
#include "layer/hud/pipeline.h"
#include "layer/swapchain/pixel_layout.h"
#include "layer/swapchain/present_mode.h"

#define COPY_USAGES (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

/* Returns why Culprit must not touch the swapchain's images at all, or NULL. */
static const char *why_no_access(const struct device *device, const VkSwapchainCreateInfoKHR *info)
{
	if (info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR)
		return "the swapchain is protected";
	if (present_mode_is_shared(info->presentMode))
		return "the swapchain's image is shared with the display";
	return device->caps.is_group ? "the device is a group of GPUs" : NULL;
}

static VkImageUsageFlags allowed_usages(const struct device *device, const VkSwapchainCreateInfoKHR *info)
{
	PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR read = device->instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR;
	VkSurfaceCapabilitiesKHR capabilities;

	if ((info->imageUsage & COPY_USAGES) == COPY_USAGES || !read ||
	    read(device->physical, info->surface, &capabilities) != VK_SUCCESS)
		return info->imageUsage;
	return info->imageUsage | capabilities.supportedUsageFlags;
}

/* Also returns true if the driver's query fails. */
static bool may_present_from_compute(const struct device *device, VkSurfaceKHR surface)
{
	PFN_vkGetPhysicalDeviceSurfaceSupportKHR ask = device->instance->vk.GetPhysicalDeviceSurfaceSupportKHR;

	for (uint32_t i = 0; ask && i < device->queue_count; i++) {
		const struct queue *queue = &device->queues[i];
		VkBool32 supported = VK_FALSE;

		if ((queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == VK_QUEUE_COMPUTE_BIT &&
		    (ask(device->physical, queue->family, surface, &supported) != VK_SUCCESS || supported))
			return true;
	}
	return false;
}

/* The storage usage is never added: on many GPUs it turns off the compression of the game's own drawing. */
static enum hud_method compute_method(const VkSwapchainCreateInfoKHR *info, VkFormatFeatureFlags features,
                                      VkImageUsageFlags allowed)
{
	if ((info->imageUsage & VK_IMAGE_USAGE_STORAGE_BIT) && (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) &&
	    hud_pipeline_can_store(info->imageFormat))
		return HUD_BY_STORAGE;
	return pixel_layout_of(info->imageFormat) && (allowed & COPY_USAGES) == COPY_USAGES ? HUD_BY_COPY : HUD_BY_NOTHING;
}

/* Usages are added in every mode, since a key can bring the HUD up at any time. */
static VkImageUsageFlags plan_hud(struct swapchain *swapchain, const VkSwapchainCreateInfoKHR *info,
                                  VkImageUsageFlags allowed)
{
	const struct device *device = swapchain->device;
	struct text why = TEXT_ON(swapchain->no_hud_because);
	VkFormatProperties format;

	device->instance->vk.GetPhysicalDeviceFormatProperties(device->physical, info->imageFormat, &format);
	swapchain->takes_quad = colour_space_is_plain(swapchain->space) &&
	                        (format.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT);
	if (!swapchain->takes_quad || may_present_from_compute(device, info->surface))
		swapchain->compute_method = compute_method(info, format.optimalTilingFeatures, allowed);
	if (!swapchain->takes_quad && swapchain->compute_method == HUD_BY_NOTHING)
		text_format(&why, "this window's images cannot be blended into as %s in %s", format_name(info->imageFormat),
		            color_space_name(info->imageColorSpace));
	/* Every surface allows the colour attachment usage. */
	return (swapchain->takes_quad ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : 0) |
	       (swapchain->compute_method == HUD_BY_COPY ? COPY_USAGES : 0);
}

static VkImageUsageFlags plan_capture(struct swapchain *swapchain, VkImageUsageFlags allowed)
{
	struct text why = TEXT_ON(swapchain->no_capture_because);

	if (!pixel_layout_of(swapchain->format))
		text_format(&why, "%s cannot be read", format_name(swapchain->format));
	else if (!(allowed & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
		text_add(&why, "the window's images cannot be copied");
	return why.length ? 0 : VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
}

VkImageUsageFlags swapchain_access_plan(struct swapchain *swapchain, const VkSwapchainCreateInfoKHR *info)
{
	const char *reason = why_no_access(swapchain->device, info);

	if (reason) {
		TEXT_COPY_PLAIN(swapchain->no_hud_because, reason);
		TEXT_COPY_PLAIN(swapchain->no_capture_because, reason);
		return 0;
	}

	VkImageUsageFlags allowed = allowed_usages(swapchain->device, info);

	return (plan_hud(swapchain, info, allowed) | plan_capture(swapchain, allowed)) & ~info->imageUsage;
}

enum hud_method swapchain_access_method(const struct swapchain *swapchain, const struct queue *queue)
{
	if (swapchain->takes_quad && (queue->flags & VK_QUEUE_GRAPHICS_BIT))
		return HUD_BY_QUAD;
	return (queue->flags & VK_QUEUE_COMPUTE_BIT) ? swapchain->compute_method : HUD_BY_NOTHING;
}

bool swapchain_access_wants_imageless(const VkDeviceCreateInfo *info)
{
	const VkPhysicalDeviceVulkan12Features *core =
		chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
	const VkPhysicalDeviceImagelessFramebufferFeatures *extension =
		chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES);

	return (core && core->imagelessFramebuffer) || (extension && extension->imagelessFramebuffer);
}
