/* MOCK_HEADLESS: a surface of any size that is shown nowhere. It is then the only kind of surface. */
#include <stdlib.h>

#include "tests/mock/abilities.h"
#include "tests/mock/display.h"

#define THIS mock_surface
#define SIDE_MAX 4096
#define FORMATS_MAX 32
#define ALL_TRANSFORMS 0xff

static VkResult hook_CreateHeadlessSurfaceEXT(VkInstance instance, const VkHeadlessSurfaceCreateInfoEXT *info,
                                              const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface)
{
	*surface = HANDLE_OF(VkSurfaceKHR, mock_zeroed(1, 1));
	return VK_SUCCESS;
}

static void hook_DestroySurfaceKHR(VkInstance instance, VkSurfaceKHR surface, const VkAllocationCallbacks *allocator)
{
	free(OBJECT_OF(surface));
}

static VkResult hook_GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice physical, uint32_t family,
                                                        VkSurfaceKHR surface, VkBool32 *supported)
{
	VkQueueFamilyProperties families[16];
	uint32_t count = COUNT_OF(families);

	BELOW(GetPhysicalDeviceQueueFamilyProperties, physical, &count, families);
	*supported = family < count && families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
	return VK_SUCCESS;
}

static VkResult hook_GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                             VkSurfaceCapabilitiesKHR *capabilities)
{
	*capabilities = (VkSurfaceCapabilitiesKHR){
		.minImageCount = 2,
		.currentExtent = { UINT32_MAX, UINT32_MAX },
		.minImageExtent = { 1, 1 },
		.maxImageExtent = { SIDE_MAX, SIDE_MAX },
		.maxImageArrayLayers = 1,
		.supportedTransforms = ALL_TRANSFORMS,
		.currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
		.supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
		                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
		                       VK_IMAGE_USAGE_STORAGE_BIT,
	};
	if (getenv("MOCK_ATTACHMENT_ONLY"))
		capabilities->supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
	return VK_SUCCESS;
}

static VkResult hook_GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice physical,
                                                              const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                                              VkSurfaceCapabilities2KHR *capabilities)
{
	return hook_GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, info->surface, &capabilities->surfaceCapabilities);
}

static VkResult hook_GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice physical, VkSurfaceKHR surface, uint32_t *room,
                                                        VkSurfaceFormatKHR *answer)
{
	return display_list_formats(room, answer);
}

static VkResult hook_GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice physical,
                                                         const VkPhysicalDeviceSurfaceInfo2KHR *info, uint32_t *room,
                                                         VkSurfaceFormat2KHR *answer)
{
	VkSurfaceFormatKHR plain[FORMATS_MAX];
	VkResult result = display_list_formats(room, answer ? plain : NULL);

	for (uint32_t i = 0; answer && i < *room; i++)
		answer[i].surfaceFormat = plain[i];
	return result;
}

static VkResult hook_GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                             uint32_t *room, VkPresentModeKHR *answer)
{
	static const VkPresentModeKHR modes[] = { VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR };

	return MOCK_LIST(modes, room, answer);
}

static const struct mock_hook hooks[] = {
	OWN(CreateHeadlessSurfaceEXT),
	OWN(DestroySurfaceKHR),
	OWN(GetPhysicalDeviceSurfaceSupportKHR),
	OWN(GetPhysicalDeviceSurfaceCapabilitiesKHR),
	HOOK(GetPhysicalDeviceSurfaceCapabilities2KHR),
	OWN(GetPhysicalDeviceSurfaceFormatsKHR),
	HOOK(GetPhysicalDeviceSurfaceFormats2KHR),
	OWN(GetPhysicalDeviceSurfacePresentModesKHR),
	{ 0 },
};

const struct mock_ability mock_surface = { .variables = { "MOCK_HEADLESS" }, .hooks = hooks };
