/* Where the picture that the player sees lies in an image that the game has rotated or mirrored. Any thread. */
#pragma once

#include <stddef.h>
#include <vulkan/vulkan_core.h>

/* The upright pixel (x, y) is the image's pixel number first + x * right + y * down. */
struct pixel_walk {
	ptrdiff_t first, right, down;
};

/* Converts the upright size to the image's size, or the reverse. */
VkExtent2D orientation_extent(VkSurfaceTransformFlagBitsKHR transform, VkExtent2D extent);
/* Converts a rectangle of the upright picture to a rectangle of the image. */
VkRect2D orientation_area(VkSurfaceTransformFlagBitsKHR transform, VkExtent2D image, VkRect2D upright);
struct pixel_walk orientation_walk(VkSurfaceTransformFlagBitsKHR transform, VkExtent2D image);
