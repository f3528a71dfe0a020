/* What the values in a swapchain's image mean. Any thread. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* The transfer function from a stored value to linear light. hud/blend.comp uses the same numbers. */
enum curve {
	CURVE_SRGB,
	CURVE_POWER,
	CURVE_PQ,  /* A light of 1 is 10,000 nits. */
	CURVE_HLG, /* A light of 1 is 1,000 nits, after the display's gamma on the luminance. */
};

/* Row-major matrices that convert linear light. */
struct primaries {
	float from_srgb[3][3], to_srgb[3][3];
};

struct colour_space {
	VkColorSpaceKHR name;
	enum curve curve;
	const struct primaries *primaries;
	float exponent;  /* Only for CURVE_POWER. */
	float unit_nits; /* The brightness of a light of 1. It is 0 in SDR spaces, where 1 is white. */
};

/* Returns plain sRGB for an unknown colour space, and for one that does not define its values. */
const struct colour_space *colour_space_of(VkColorSpaceKHR name);
/* Like colour_space_of, but also infers from the swapchain's format. Set `may_hide_hdr` if gamescope's layer may have
 * made the swapchain: that layer reports every colour space as sRGB, and gives only the compositor the real one. */
const struct colour_space *colour_space_of_images(VkColorSpaceKHR name, VkFormat format, bool may_hide_hdr);
bool colour_space_is_plain(const struct colour_space *space);
/* Returns the linear value of white. It is 1, except in HDR spaces. */
float colour_space_white(const struct colour_space *space, double hdr_white_nits);
/* Like colour_space_white. If an sRGB image may really hold PQ, white is dimmed so that it is no brighter as PQ. */
float colour_space_hud_white(const struct colour_space *space, double hdr_white_nits);
/* Decodes a stored value to linear light. For HLG this omits the display's gamma, which needs all three channels. */
float colour_space_light(const struct colour_space *space, float value);
/* The HUD's picture is made for blending sRGB-encoded values, as a UNORM image does. An _SRGB image blends in linear
 * light, where the same alpha lets far more of a bright scene through. This copies the pixels with the alpha that gives
 * the same result over black and over white. Session thread only. */
void colour_space_adjust_for_linear_blend(uint8_t *to, const uint8_t *from, size_t pixel_count);
