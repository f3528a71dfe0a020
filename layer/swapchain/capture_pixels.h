/* Turns a swapchain's pixels into an upright picture of 8-bit sRGB. */
#pragma once

#include "layer/swapchain/colour_space.h"
#include "layer/swapchain/pixel_layout.h"

struct raw_image {
	const struct pixel_layout *layout;
	const struct colour_space *space;
	VkSurfaceTransformFlagBitsKHR transform;
	VkExtent2D extent;
	const uint8_t *pixels;
};

/* Returns pixels from malloc, or NULL if out of memory. In an HDR image, `hdr_white_nits` comes out nearly white, and
 * brighter light is compressed into the remaining range. */
uint8_t *capture_pixels_to_rgb(const struct raw_image *image, double hdr_white_nits);
