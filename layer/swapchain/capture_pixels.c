#include "layer/swapchain/capture_pixels.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"
#include "layer/swapchain/orientation.h"

#define CHANNEL_BITS_MAX 16
#define HALF_MAX 65504.0f
#define LIGHT_STEPS 16383
/* HDR light above this fraction of white is compressed. */
#define KNEE 0.75f

struct converter {
	const struct colour_space *space;
	float white;
	/* Maps a channel's stored bits to linear light or, in plain sRGB, straight to the 8-bit code. */
	float levels[3][1 << CHANNEL_BITS_MAX];
	uint8_t codes[LIGHT_STEPS + 1]; /* Maps linear light to the 8-bit sRGB code. */
};

/* Decodes a half float. NaN becomes 0, and infinity becomes the largest finite value. */
static float half_value(unsigned half)
{
	int exponent = half >> 10 & 31, fraction = half & 1023;
	float size = exponent == 31 ? (fraction ? 0 : HALF_MAX)
	             : exponent     ? ldexpf(1024 + fraction, exponent - 25)
	                            : ldexpf(fraction, -24);

	return half >> 15 ? -size : size;
}

static void fill_tables(struct converter *converter, const struct pixel_layout *layout)
{
	bool is_plain = colour_space_is_plain(converter->space);

	for (int channel = 0; channel < 3; channel++) {
		unsigned bits = layout->bits[channel], most = (1u << bits) - 1;

		for (unsigned stored = 0; stored <= most; stored++) {
			float value = layout->is_float ? half_value(stored << (bits < 16 ? 15 - bits : 0)) : (float)stored / most;

			converter->levels[channel][stored] =
				is_plain ? roundf(UINT8_MAX * CLAMP(value, 0, 1)) : colour_space_light(converter->space, value);
		}
	}
	for (int step = 0; step <= LIGHT_STEPS; step++) {
		float light = (float)step / LIGHT_STEPS;

		converter->codes[step] =
			lroundf(UINT8_MAX * (light <= 0.0031308f ? 12.92f * light : 1.055f * powf(light, 1 / 2.4f) - 0.055f));
	}
}

static void encode_light(const struct converter *converter, const float stored[3], uint8_t *rgb)
{
	const struct colour_space *space = converter->space;
	float gain = 1 / converter->white, light[3], peak = 0;

	if (space->curve == CURVE_HLG)
		gain *= powf(0.2627f * stored[0] + 0.678f * stored[1] + 0.0593f * stored[2], 0.2f);
	for (int channel = 0; channel < 3; channel++) {
		const float *row = space->primaries->to_srgb[channel];

		light[channel] = gain * (row[0] * stored[0] + row[1] * stored[1] + row[2] * stored[2]);
		peak = MAX(peak, light[channel]);
	}
	/* One gain for all three channels keeps the hue. The curve leaves the knee at a slope of 1 and tends to 1. */
	gain = space->unit_nits && peak > KNEE ? (1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE)) / peak : 1;
	for (int channel = 0; channel < 3; channel++)
		rgb[channel] = converter->codes[lrintf(LIGHT_STEPS * CLAMP(gain * light[channel], 0, 1))];
}

static void convert(const struct converter *converter, const struct raw_image *image, uint8_t *rgb)
{
	const struct pixel_layout *layout = image->layout;
	const struct pixel_walk walk = orientation_walk(image->transform, image->extent);
	const VkExtent2D upright = orientation_extent(image->transform, image->extent);
	const bool is_plain = colour_space_is_plain(image->space);

	for (ptrdiff_t y = 0; y < (ptrdiff_t)upright.height; y++) {
		for (ptrdiff_t x = 0; x < (ptrdiff_t)upright.width; x++, rgb += 3) {
			const uint8_t *bytes = image->pixels + layout->bytes * (walk.first + x * walk.right + y * walk.down);
			uint64_t pixel = 0;
			float levels[3];

			for (unsigned byte = 0; byte < layout->bytes; byte++)
				pixel |= (uint64_t)bytes[byte] << 8 * byte;
			for (int channel = 0; channel < 3; channel++)
				levels[channel] =
					converter->levels[channel][pixel >> layout->shifts[channel] & ((1u << layout->bits[channel]) - 1)];
			if (is_plain)
				for (int channel = 0; channel < 3; channel++)
					rgb[channel] = (uint8_t)levels[channel];
			else
				encode_light(converter, levels, rgb);
		}
	}
}

uint8_t *capture_pixels_to_rgb(const struct raw_image *image, double hdr_white_nits)
{
	struct converter *converter = malloc(sizeof(*converter));
	uint8_t *rgb = converter ? reallocarray(NULL, (size_t)image->extent.width * image->extent.height, 3) : NULL;

	if (rgb) {
		converter->space = image->space;
		converter->white = colour_space_white(image->space, hdr_white_nits);
		fill_tables(converter, image->layout);
		convert(converter, image, rgb);
	}
	free(converter);
	return rgb;
}
