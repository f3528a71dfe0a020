/* How the formats of swapchains store a pixel. Any thread. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* A pixel, read as one little-endian number. */
struct pixel_layout {
	VkFormat format;
	uint8_t bytes;
	uint8_t shifts[4], bits[4]; /* Red, green, blue, alpha. */
	bool is_float;              /* Channels are half floats. One with fewer than 16 bits lacks the sign and low bits. */
};

/* Returns NULL for an unknown format. */
const struct pixel_layout *pixel_layout_of(VkFormat format);
