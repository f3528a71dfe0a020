#include "layer/swapchain/orientation.h"

/* Each transform is up to three steps, in this order: swap the axes, reverse the columns, reverse the rows. Vulkan's
 * rotations are clockwise, and come after the mirror. */
enum {
	SWAPS_AXES = VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR | VK_SURFACE_TRANSFORM_ROTATE_270_BIT_KHR |
	             VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_90_BIT_KHR |
	             VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_270_BIT_KHR,
	REVERSES_X = VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR | VK_SURFACE_TRANSFORM_ROTATE_180_BIT_KHR |
	             VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_BIT_KHR |
	             VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_90_BIT_KHR,
	REVERSES_Y = VK_SURFACE_TRANSFORM_ROTATE_180_BIT_KHR | VK_SURFACE_TRANSFORM_ROTATE_270_BIT_KHR |
	             VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_90_BIT_KHR |
	             VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_180_BIT_KHR,
};

VkExtent2D orientation_extent(VkSurfaceTransformFlagBitsKHR transform, VkExtent2D extent)
{
	return (transform & SWAPS_AXES) ? (VkExtent2D){ extent.height, extent.width } : extent;
}

VkRect2D orientation_area(VkSurfaceTransformFlagBitsKHR transform, VkExtent2D image, VkRect2D upright)
{
	VkRect2D area = { upright.offset, orientation_extent(transform, upright.extent) };

	if (transform & SWAPS_AXES)
		area.offset = (VkOffset2D){ upright.offset.y, upright.offset.x };
	if (transform & REVERSES_X)
		area.offset.x = (int32_t)(image.width - area.extent.width) - area.offset.x;
	if (transform & REVERSES_Y)
		area.offset.y = (int32_t)(image.height - area.extent.height) - area.offset.y;
	return area;
}

struct pixel_walk orientation_walk(VkSurfaceTransformFlagBitsKHR transform, VkExtent2D image)
{
	VkOffset2D first = orientation_area(transform, image, (VkRect2D){ .extent = { 1, 1 } }).offset;
	ptrdiff_t width = image.width;
	ptrdiff_t across = (transform & REVERSES_X) ? -1 : 1, down = (transform & REVERSES_Y) ? -width : width;

	return (transform & SWAPS_AXES) ? (struct pixel_walk){ first.y * width + first.x, down, across }
	                                : (struct pixel_walk){ first.y * width + first.x, across, down };
}
