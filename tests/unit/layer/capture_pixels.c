#include "layer/swapchain/capture_pixels.h"

#include <stdlib.h>

#include "base/macros.h"
#include "layer/swapchain/orientation.h"
#include "tests/unit/unit.h"

/* The pixel comes second, after a black one, so that its size counts too. */
static uint32_t rgb_of(VkFormat format, VkColorSpaceKHR space, size_t bytes, uint64_t pixel)
{
	uint8_t pixels[16] = { 0 };

	for (size_t i = 0; i < bytes; i++)
		pixels[bytes + i] = (uint8_t)(pixel >> 8 * i);

	struct raw_image image = {
		pixel_layout_of(format), colour_space_of(space), VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, { 2, 1 }, pixels
	};
	uint8_t *rgb = capture_pixels_to_rgb(&image, 200);
	uint32_t second = rgb[3] << 16 | rgb[4] << 8 | rgb[5];

	assert_int_equal(rgb[0] | rgb[1] | rgb[2], 0);
	free(rgb);
	return second;
}

static void expect_rgb(VkFormat format, size_t bytes, uint64_t pixel, uint32_t wanted)
{
	assert_int_equal(rgb_of(format, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR, bytes, pixel), wanted);
}

static uint32_t ten_bits(VkColorSpaceKHR space, uint32_t red, uint32_t green, uint32_t blue)
{
	return rgb_of(VK_FORMAT_A2R10G10B10_UNORM_PACK32, space, 4, red << 20 | green << 10 | blue);
}

static uint32_t scrgb(uint64_t red, uint64_t green, uint64_t blue)
{
	return rgb_of(VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT, 8,
	              blue << 32 | green << 16 | red);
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

TEST(floating_point_is_read_whatever_it_holds)
{
	/* 1, a third and -1; then infinity, not a number, and the smallest number. */
	expect_rgb(VK_FORMAT_R16G16B16A16_SFLOAT, 8, UINT64_C(0xBC0035553C00), 0xFF5500);
	expect_rgb(VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, 0x1E0u << 22 | 0x355 << 11, 0x0055FF);
	assert_int_equal(scrgb(0x7C00, 0x7E00, 1), 0xFF0000);
}

TEST(a_hundred_nits_look_the_same_in_each_hdr_space)
{
	assert_int_equal(scrgb(0x3D00, 0x3D00, 0x3D00), 0xBCBCBC);
	assert_int_equal(ten_bits(VK_COLOR_SPACE_HDR10_ST2084_EXT, 520, 520, 520), 0xBCBCBC);
	assert_int_equal(ten_bits(VK_COLOR_SPACE_HDR10_HLG_EXT, 645, 645, 645), 0xBCBCBC);
}

TEST(highlights_keep_their_order_and_their_hue)
{
	/* 200, 400 and 1,280 nits. */
	assert_int_equal(scrgb(0x4100, 0, 0), 0xF00000);
	assert_int_equal(scrgb(0x4500, 0, 0), 0xFA0000);
	assert_int_equal(scrgb(0x4C00, 0x4800, 0), 0xFEBB00);
}

TEST(every_set_of_primaries_keeps_white_and_has_its_inverse)
{
	const VkColorSpaceKHR spaces[] = { VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT, VK_COLOR_SPACE_BT2020_LINEAR_EXT,
		                               VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT };

	for (size_t i = 0; i < COUNT_OF(spaces); i++) {
		const struct primaries *primaries = colour_space_of(spaces[i])->primaries;

		assert_int_equal(ten_bits(spaces[i], 1023, 1023, 1023), 0xFFFFFF);
		for (int cell = 0; cell < 9; cell++) {
			float sum = 0;

			for (int k = 0; k < 3; k++)
				sum += primaries->from_srgb[cell / 3][k] * primaries->to_srgb[k][cell % 3];
			assert_float_equal(sum, (cell / 3 == cell % 3), 1e-5f);
		}
	}
	/* sRGB's red, in Display P3. */
	assert_in_range(ten_bits(VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT, 939, 204, 141), 0xFF0000, 0xFF0001);
}

TEST(every_transform_is_undone)
{
	/* The picture abc/def as each transform stores it, in the order of their bits. */
	const char *const stored[] = { "abcdef", "daebfc", "fedcba", "cfbead", "cbafed", "fcebda", "defabc", "adbecf" };

	for (size_t i = 0; i < COUNT_OF(stored); i++) {
		uint8_t pixels[6 * 4] = { 0 };
		struct raw_image image = {
			.layout = pixel_layout_of(VK_FORMAT_R8G8B8A8_UNORM),
			.space = colour_space_of(VK_COLOR_SPACE_PASS_THROUGH_EXT),
			.transform = 1u << i,
			.extent = i % 2 ? (VkExtent2D){ 2, 3 } : (VkExtent2D){ 3, 2 },
			.pixels = pixels,
		};

		for (int at = 0; at < 6; at++)
			pixels[4 * at] = stored[i][at];

		uint8_t *rgb = capture_pixels_to_rgb(&image, 200);

		for (int at = 0; at < 6; at++)
			assert_int_equal(rgb[3 * at], 'a' + at);
		assert_int_equal(orientation_extent(image.transform, image.extent).width, 3);
		free(rgb);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_are_only_reordered),
		cmocka_unit_test(other_depths_are_scaled_to_the_full_range),
		cmocka_unit_test(floating_point_is_read_whatever_it_holds),
		cmocka_unit_test(a_hundred_nits_look_the_same_in_each_hdr_space),
		cmocka_unit_test(highlights_keep_their_order_and_their_hue),
		cmocka_unit_test(every_set_of_primaries_keeps_white_and_has_its_inverse),
		cmocka_unit_test(every_transform_is_undone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
