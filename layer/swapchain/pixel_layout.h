/* How the formats of swapchains store a pixel. Any thread. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* A pixel, read as one little-endian number. */
struct pixel_layout {
	VkFormat format;
	uint8_t bytes;
	uint8_t shifts[4], bits[4]; /* Red, green, blue, alpha. */
	bool is_float;              /* A half or, with fewer bits, the upper ones of a half that has no sign. */
};

/* NULL for a format that is not known. */
const struct pixel_layout *pixel_layout_of(VkFormat format);
