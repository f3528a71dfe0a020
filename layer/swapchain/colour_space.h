/* What the values in a swapchain's image mean. Any thread. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* From a stored value to light. hud/blend.comp has the same numbers. */
enum curve {
	CURVE_SRGB,
	CURVE_POWER,
	CURVE_PQ,  /* Light of 1 is 10,000 nits. */
	CURVE_HLG, /* Light of 1 is 1,000 nits, after the display's gamma on the luminance. */
};

/* Each matrix is three rows, for light. */
struct primaries {
	float from_srgb[3][3], to_srgb[3][3];
};

struct colour_space {
	VkColorSpaceKHR name;
	enum curve curve;
	const struct primaries *primaries;
	float exponent;  /* Of CURVE_POWER. */
	float unit_nits; /* What light of 1 is. 0 where it is simply white. */
};

/* Plain sRGB stands in for a space that says nothing of its values, or that is not known. */
const struct colour_space *colour_space_of(VkColorSpaceKHR name);
/* The same for a swapchain, whose format may tell more. `may_hide_hdr` is for one that gamescope's layer may have made:
 * that layer calls every colour space sRGB, and tells only the compositor the truth. */
const struct colour_space *colour_space_of_images(VkColorSpaceKHR name, VkFormat format, bool may_hide_hdr);
bool colour_space_is_plain(const struct colour_space *space);
/* The light of a white that is to have so many nits on an HDR display. */
float colour_space_white(const struct colour_space *space, double hdr_white_nits);
/* The same, but where sRGB may really be PQ, it is dimmed until it would have no more nits as PQ. */
float colour_space_hud_white(const struct colour_space *space, double hdr_white_nits);
/* For HLG this leaves out the display's gamma, which takes all three channels. */
float colour_space_light(const struct colour_space *space, float value);
