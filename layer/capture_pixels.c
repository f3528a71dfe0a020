#include "layer/capture_pixels.h"

#include "base/macros.h"

#define CHANNEL_BITS_MAX 10

/* An SRGB format stores what the screen shows, as a UNORM one does. Of 16 bits, the upper 8 are read. */
static const struct pixel_layout layouts[] = {
	{ VK_FORMAT_B8G8R8A8_UNORM, 4, { 16, 8, 0 }, { 8, 8, 8 } },
	{ VK_FORMAT_B8G8R8A8_SRGB, 4, { 16, 8, 0 }, { 8, 8, 8 } },
	{ VK_FORMAT_R8G8B8A8_UNORM, 4, { 0, 8, 16 }, { 8, 8, 8 } },
	{ VK_FORMAT_R8G8B8A8_SRGB, 4, { 0, 8, 16 }, { 8, 8, 8 } },
	{ VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4, { 0, 8, 16 }, { 8, 8, 8 } },
	{ VK_FORMAT_A8B8G8R8_SRGB_PACK32, 4, { 0, 8, 16 }, { 8, 8, 8 } },
	{ VK_FORMAT_A2R10G10B10_UNORM_PACK32, 4, { 20, 10, 0 }, { 10, 10, 10 } },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, { 0, 10, 20 }, { 10, 10, 10 } },
	{ VK_FORMAT_R16G16B16A16_UNORM, 8, { 8, 24, 40 }, { 8, 8, 8 } },
	{ VK_FORMAT_R5G6B5_UNORM_PACK16, 2, { 11, 5, 0 }, { 5, 6, 5 } },
	{ VK_FORMAT_B5G6R5_UNORM_PACK16, 2, { 0, 5, 11 }, { 5, 6, 5 } },
	{ VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2, { 10, 5, 0 }, { 5, 5, 5 } },
	{ VK_FORMAT_R5G5B5A1_UNORM_PACK16, 2, { 11, 6, 1 }, { 5, 5, 5 } },
	{ VK_FORMAT_B5G5R5A1_UNORM_PACK16, 2, { 1, 6, 11 }, { 5, 5, 5 } },
	{ VK_FORMAT_R4G4B4A4_UNORM_PACK16, 2, { 12, 8, 4 }, { 4, 4, 4 } },
	{ VK_FORMAT_B4G4R4A4_UNORM_PACK16, 2, { 4, 8, 12 }, { 4, 4, 4 } },
};

const struct pixel_layout *pixel_layout_of(VkFormat format)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].format == format)
			return &layouts[i];
	return NULL;
}

void pixels_to_rgb(const struct pixel_layout *layout, const uint8_t *pixels, size_t count, uint8_t *rgb)
{
	uint8_t levels[3][1 << CHANNEL_BITS_MAX];
	unsigned masks[3];

	for (int channel = 0; channel < 3; channel++) {
		masks[channel] = (1u << layout->bits[channel]) - 1;
		for (unsigned value = 0; value <= masks[channel]; value++)
			levels[channel][value] = (uint8_t)((value * UINT8_MAX + masks[channel] / 2) / masks[channel]);
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t pixel = 0;

		for (unsigned byte = 0; byte < layout->bytes; byte++)
			pixel |= (uint64_t)*pixels++ << 8 * byte;
		for (int channel = 0; channel < 3; channel++)
			*rgb++ = levels[channel][pixel >> layout->shifts[channel] & masks[channel]];
	}
}
