#include "layer/capture_pixels.h"

#include "tests/unit/unit.h"

/* The pixel comes second, after a black one, so that its size counts too. */
static void expect_rgb(VkFormat format, size_t bytes, uint64_t pixel, uint32_t wanted)
{
	uint8_t pixels[16] = { 0 }, rgb[6];

	for (size_t i = 0; i < bytes; i++)
		pixels[bytes + i] = (uint8_t)(pixel >> 8 * i);
	pixels_to_rgb(pixel_layout_of(format), pixels, 2, rgb);
	assert_int_equal(rgb[0] | rgb[1] | rgb[2], 0);
	assert_int_equal(rgb[3] << 16 | rgb[4] << 8 | rgb[5], wanted);
}

TEST(bytes_are_only_reordered)
{
	expect_rgb(VK_FORMAT_B8G8R8A8_SRGB, 4, 0x80336699, 0x336699);
	expect_rgb(VK_FORMAT_R8G8B8A8_UNORM, 4, 0x80996633, 0x336699);
	expect_rgb(VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4, 0x80996633, 0x336699);
}

TEST(other_depths_are_scaled_to_the_full_range)
{
	expect_rgb(VK_FORMAT_A2R10G10B10_UNORM_PACK32, 4, 3u << 30 | 1023 << 20 | 341 << 10, 0xFF5500);
	expect_rgb(VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, 3u << 30 | 341 << 10 | 1023, 0xFF5500);
	expect_rgb(VK_FORMAT_R16G16B16A16_UNORM, 8, UINT64_C(0xFFFF00005555FFFF), 0xFF5500);
	expect_rgb(VK_FORMAT_R5G6B5_UNORM_PACK16, 2, 31 << 11 | 21 << 5, 0xFF5500);
	expect_rgb(VK_FORMAT_B5G6R5_UNORM_PACK16, 2, 21 << 5 | 31, 0xFF5500);
	expect_rgb(VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2, 1 << 15 | 31 << 10 | 10 << 5, 0xFF5200);
	expect_rgb(VK_FORMAT_B5G5R5A1_UNORM_PACK16, 2, 10 << 6 | 31 << 1 | 1, 0xFF5200);
	expect_rgb(VK_FORMAT_R4G4B4A4_UNORM_PACK16, 2, 0xF50F, 0xFF5500);
}

TEST(floating_point_formats_are_refused)
{
	assert_null(pixel_layout_of(VK_FORMAT_R16G16B16A16_SFLOAT));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_are_only_reordered),
		cmocka_unit_test(other_depths_are_scaled_to_the_full_range),
		cmocka_unit_test(floating_point_formats_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
