#include "layer/swapchain/pixel_layout.h"

#include "base/macros.h"

/* An SRGB format stores what the screen shows, as a UNORM one does. */
static const struct pixel_layout layouts[] = {
	{ VK_FORMAT_B8G8R8A8_UNORM, 4, { 16, 8, 0, 24 }, { 8, 8, 8, 8 }, false },
	{ VK_FORMAT_B8G8R8A8_SRGB, 4, { 16, 8, 0, 24 }, { 8, 8, 8, 8 }, false },
	{ VK_FORMAT_R8G8B8A8_UNORM, 4, { 0, 8, 16, 24 }, { 8, 8, 8, 8 }, false },
	{ VK_FORMAT_R8G8B8A8_SRGB, 4, { 0, 8, 16, 24 }, { 8, 8, 8, 8 }, false },
	{ VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4, { 0, 8, 16, 24 }, { 8, 8, 8, 8 }, false },
	{ VK_FORMAT_A8B8G8R8_SRGB_PACK32, 4, { 0, 8, 16, 24 }, { 8, 8, 8, 8 }, false },
	{ VK_FORMAT_A2R10G10B10_UNORM_PACK32, 4, { 20, 10, 0, 30 }, { 10, 10, 10, 2 }, false },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, { 0, 10, 20, 30 }, { 10, 10, 10, 2 }, false },
	{ VK_FORMAT_R16G16B16A16_UNORM, 8, { 0, 16, 32, 48 }, { 16, 16, 16, 16 }, false },
	{ VK_FORMAT_R16G16B16A16_SFLOAT, 8, { 0, 16, 32, 48 }, { 16, 16, 16, 16 }, true },
	{ VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, { 0, 11, 22, 0 }, { 11, 11, 10, 0 }, true },
	{ VK_FORMAT_R5G6B5_UNORM_PACK16, 2, { 11, 5, 0, 0 }, { 5, 6, 5, 0 }, false },
	{ VK_FORMAT_B5G6R5_UNORM_PACK16, 2, { 0, 5, 11, 0 }, { 5, 6, 5, 0 }, false },
	{ VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2, { 10, 5, 0, 15 }, { 5, 5, 5, 1 }, false },
	{ VK_FORMAT_R5G5B5A1_UNORM_PACK16, 2, { 11, 6, 1, 0 }, { 5, 5, 5, 1 }, false },
	{ VK_FORMAT_B5G5R5A1_UNORM_PACK16, 2, { 1, 6, 11, 0 }, { 5, 5, 5, 1 }, false },
	{ VK_FORMAT_R4G4B4A4_UNORM_PACK16, 2, { 12, 8, 4, 0 }, { 4, 4, 4, 4 }, false },
	{ VK_FORMAT_B4G4R4A4_UNORM_PACK16, 2, { 4, 8, 12, 0 }, { 4, 4, 4, 4 }, false },
};

const struct pixel_layout *pixel_layout_of(VkFormat format)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].format == format)
			return &layouts[i];
	return NULL;
}
