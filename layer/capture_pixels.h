/* Turns a swapchain's pixels into 8-bit RGB. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

/* A pixel, read as one little-endian number. */
struct pixel_layout {
	VkFormat format;
	uint8_t bytes;
	uint8_t shifts[3], bits[3]; /* Red, green, blue. */
};

/* NULL for a format that cannot be read. */
const struct pixel_layout *pixel_layout_of(VkFormat format);
void pixels_to_rgb(const struct pixel_layout *layout, const uint8_t *pixels, size_t count, uint8_t *rgb);
