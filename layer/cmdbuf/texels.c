#include "layer/cmdbuf/texels.h"

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

#define FORMAT_A1B5G5R5 1000470000
#define FORMAT_A8 1000470001

/* A range of consecutive formats that have the same block size. */
struct range {
	uint32_t first, last;
	uint8_t bytes, width, height;
	bool pairs_chroma; /* The second plane has two components. */
};

#define RANGE(first, last, bytes, width, height, pairs_chroma) \
	{ \
		VK_FORMAT_##first, VK_FORMAT_##last, bytes, width, height, pairs_chroma \
	}
#define BLOCKS(first, last, bytes, width, height) RANGE(first, last, bytes, width, height, false)
#define PLAIN(first, last, bytes) BLOCKS(first, last, bytes, 1, 1)
#define ASTC(width, height) \
	BLOCKS(ASTC_##width##x##height##_UNORM_BLOCK, ASTC_##width##x##height##_SRGB_BLOCK, 16, width, height), \
		BLOCKS(ASTC_##width##x##height##_SFLOAT_BLOCK, ASTC_##width##x##height##_SFLOAT_BLOCK, 16, width, height)
#define TWO_PLANES(format, bytes) RANGE(format, format, bytes, 1, 1, true)

/* The first range that holds a format applies. A combined depth and stencil format has the size of its depth. */
static const struct range ranges[] = {
	PLAIN(R4G4_UNORM_PACK8, R4G4_UNORM_PACK8, 1),
	PLAIN(R4G4B4A4_UNORM_PACK16, A1R5G5B5_UNORM_PACK16, 2),
	PLAIN(R8_UNORM, R8_SRGB, 1),
	PLAIN(R8G8_UNORM, R8G8_SRGB, 2),
	PLAIN(R8G8B8_UNORM, B8G8R8_SRGB, 3),
	PLAIN(R8G8B8A8_UNORM, A2B10G10R10_SINT_PACK32, 4),
	PLAIN(R16_UNORM, R16_SFLOAT, 2),
	PLAIN(R16G16_UNORM, R16G16_SFLOAT, 4),
	PLAIN(R16G16B16_UNORM, R16G16B16_SFLOAT, 6),
	PLAIN(R16G16B16A16_UNORM, R16G16B16A16_SFLOAT, 8),
	PLAIN(R32_UINT, R32_SFLOAT, 4),
	PLAIN(R32G32_UINT, R32G32_SFLOAT, 8),
	PLAIN(R32G32B32_UINT, R32G32B32_SFLOAT, 12),
	PLAIN(R32G32B32A32_UINT, R32G32B32A32_SFLOAT, 16),
	PLAIN(R64_UINT, R64_SFLOAT, 8),
	PLAIN(R64G64_UINT, R64G64_SFLOAT, 16),
	PLAIN(R64G64B64_UINT, R64G64B64_SFLOAT, 24),
	PLAIN(R64G64B64A64_UINT, R64G64B64A64_SFLOAT, 32),
	PLAIN(D16_UNORM, D16_UNORM, 2),
	PLAIN(D16_UNORM_S8_UINT, D16_UNORM_S8_UINT, 2),
	PLAIN(B10G11R11_UFLOAT_PACK32, D32_SFLOAT_S8_UINT, 4),
	BLOCKS(BC1_RGB_UNORM_BLOCK, BC1_RGBA_SRGB_BLOCK, 8, 4, 4),
	BLOCKS(BC4_UNORM_BLOCK, BC4_SNORM_BLOCK, 8, 4, 4),
	BLOCKS(ETC2_R8G8B8_UNORM_BLOCK, ETC2_R8G8B8A1_SRGB_BLOCK, 8, 4, 4),
	BLOCKS(EAC_R11_UNORM_BLOCK, EAC_R11_SNORM_BLOCK, 8, 4, 4),
	BLOCKS(BC2_UNORM_BLOCK, EAC_R11G11_SNORM_BLOCK, 16, 4, 4),
	ASTC(4, 4),
	ASTC(5, 4),
	ASTC(5, 5),
	ASTC(6, 5),
	ASTC(6, 6),
	ASTC(8, 5),
	ASTC(8, 6),
	ASTC(8, 8),
	ASTC(10, 5),
	ASTC(10, 6),
	ASTC(10, 8),
	ASTC(10, 10),
	ASTC(12, 10),
	ASTC(12, 12),
	PLAIN(A4R4G4B4_UNORM_PACK16, A4B4G4R4_UNORM_PACK16, 2),
	{ FORMAT_A1B5G5R5, FORMAT_A1B5G5R5, 2, 1, 1, false },
	{ FORMAT_A8, FORMAT_A8, 1, 1, 1, false },
	/* Video. */
	BLOCKS(G8B8G8R8_422_UNORM, B8G8R8G8_422_UNORM, 4, 2, 1),
	TWO_PLANES(G8_B8R8_2PLANE_420_UNORM, 1),
	TWO_PLANES(G8_B8R8_2PLANE_422_UNORM, 1),
	PLAIN(G8_B8_R8_3PLANE_420_UNORM, G8_B8_R8_3PLANE_444_UNORM, 1),
	TWO_PLANES(G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16, 2),
	TWO_PLANES(G12X4_B12X4R12X4_2PLANE_420_UNORM_3PACK16, 2),
	TWO_PLANES(G16_B16R16_2PLANE_420_UNORM, 2),
};

static uint64_t blocks_in(uint32_t texels, uint32_t block_texels)
{
	return ((uint64_t)texels + block_texels - 1) / block_texels;
}

uint64_t texels_bytes(VkFormat format, VkImageAspectFlags aspect, VkExtent3D extent)
{
	for (const struct range *range = ranges; range < ranges + COUNT_OF(ranges); range++) {
		if ((uint32_t)format < range->first || (uint32_t)format > range->last)
			continue;

		uint32_t bytes = aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? 1 : range->bytes;

		if (range->pairs_chroma && aspect == VK_IMAGE_ASPECT_PLANE_1_BIT)
			bytes *= 2;
		return blocks_in(extent.width, range->width) * blocks_in(extent.height, range->height) * extent.depth * bytes;
	}
	return 0;
}
