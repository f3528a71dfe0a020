#include "tests/mock/display.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const VkSurfaceFormatKHR formats[] = {
	{ VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ VK_FORMAT_R5G6B5_UNORM_PACK16, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_PASS_THROUGH_EXT },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_PASS_THROUGH_EXT },
	{ VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT },
	{ VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_HLG_EXT },
	{ VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT },
	{ VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_NONLINEAR_EXT },
	{ VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_BT709_LINEAR_EXT },
	{ VK_FORMAT_R16G16B16A16_UNORM, VK_COLOR_SPACE_BT2020_LINEAR_EXT },
};

VkResult display_list_formats(uint32_t *room, VkSurfaceFormatKHR *answer)
{
	return MOCK_LIST(formats, room, answer);
}

struct colour {
	double r, g, b;
};

static double unorm(uint64_t pixel, int shift, int bits)
{
	return (double)(pixel >> shift & ((1u << bits) - 1)) / ((1u << bits) - 1);
}

static double half(uint64_t pixel)
{
	int exponent = pixel >> 10 & 31;

	return (pixel & 0x8000 ? -1 : 1) * ldexp((exponent > 0) + (double)(pixel & 1023) / 1024, MAX(exponent, 1) - 15);
}

static struct colour unpack(VkFormat format, uint64_t pixel)
{
	switch (format) {
	case VK_FORMAT_B8G8R8A8_UNORM:
	case VK_FORMAT_B8G8R8A8_SRGB:
		return (struct colour){ unorm(pixel, 16, 8), unorm(pixel, 8, 8), unorm(pixel, 0, 8) };
	case VK_FORMAT_R8G8B8A8_UNORM:
		return (struct colour){ unorm(pixel, 0, 8), unorm(pixel, 8, 8), unorm(pixel, 16, 8) };
	case VK_FORMAT_R5G6B5_UNORM_PACK16:
		return (struct colour){ unorm(pixel, 11, 5), unorm(pixel, 5, 6), unorm(pixel, 0, 5) };
	case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
		return (struct colour){ unorm(pixel, 0, 10), unorm(pixel, 10, 10), unorm(pixel, 20, 10) };
	case VK_FORMAT_A2R10G10B10_UNORM_PACK32:
		return (struct colour){ unorm(pixel, 20, 10), unorm(pixel, 10, 10), unorm(pixel, 0, 10) };
	case VK_FORMAT_R16G16B16A16_UNORM:
		return (struct colour){ unorm(pixel, 0, 16), unorm(pixel, 16, 16), unorm(pixel, 32, 16) };
	case VK_FORMAT_R16G16B16A16_SFLOAT:
		return (struct colour){ half(pixel), half(pixel >> 16), half(pixel >> 32) };
	default:
		errx(EXIT_FAILURE, "mock: the display lacks format %d", format);
	}
}

static double srgb_light(double value)
{
	return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double srgb_value(double light)
{
	return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static double pq_nits(double value)
{
	double root = pow(value, 32.0 / 2523);

	return 10000 * pow(fmax(root - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * root), 8192.0 / 1305);
}

static double hlg_scene(double value)
{
	const double a = 0.17883277;

	return value <= 0.5 ? value * value / 3 : (exp((value - 0.5 + a * log(4 * a)) / a) + 1 - 4 * a) / 12;
}

static struct colour each(struct colour c, double (*curve)(double))
{
	return (struct colour){ curve(c.r), curve(c.g), curve(c.b) };
}

static struct colour times(struct colour c, double gain)
{
	return (struct colour){ c.r * gain, c.g * gain, c.b * gain };
}

static struct colour from_bt2020(struct colour c)
{
	return (struct colour){ 1.6605 * c.r - 0.5876 * c.g - 0.0728 * c.b, -0.1246 * c.r + 1.1329 * c.g - 0.0083 * c.b,
		                    -0.0182 * c.r - 0.1006 * c.g + 1.1187 * c.b };
}

static struct colour light_of(VkColorSpaceKHR space, struct colour c, double white_nits)
{
	switch (space) {
	case VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT:
		c = each(c, srgb_light);
		return (struct colour){ 1.2249 * c.r - 0.2249 * c.g, -0.0421 * c.r + 1.0421 * c.g,
			                    -0.0196 * c.r - 0.0786 * c.g + 1.0983 * c.b };
	case VK_COLOR_SPACE_HDR10_ST2084_EXT:
		return from_bt2020(times(each(c, pq_nits), 1 / white_nits));
	case VK_COLOR_SPACE_HDR10_HLG_EXT:
		c = each(c, hlg_scene);
		return from_bt2020(times(c, 1000 * pow(0.2627 * c.r + 0.678 * c.g + 0.0593 * c.b, 0.2) / white_nits));
	case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
		return times(c, 80 / white_nits);
	case VK_COLOR_SPACE_BT709_LINEAR_EXT:
		return c;
	case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
		return from_bt2020(c);
	default:
		return each(c, srgb_light);
	}
}

void display_convert(VkSurfaceFormatKHR format, const unsigned char *pixels, size_t count, unsigned char *rgb)
{
	const double white_nits = mock_number("MOCK_WHITE_NITS", 203);
	const bool is_wide =
		format.format == VK_FORMAT_R16G16B16A16_SFLOAT || format.format == VK_FORMAT_R16G16B16A16_UNORM;
	const size_t bytes = is_wide ? 8 : format.format == VK_FORMAT_R5G6B5_UNORM_PACK16 ? 2 : 4;

	if (getenv("MOCK_HIDDEN_HDR") && format.format == VK_FORMAT_A2B10G10R10_UNORM_PACK32)
		format.colorSpace = VK_COLOR_SPACE_HDR10_ST2084_EXT;
	if (getenv("MOCK_HIDDEN_HDR") && format.format == VK_FORMAT_R16G16B16A16_SFLOAT)
		format.colorSpace = VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT;
	for (size_t i = 0; i < count; i++, pixels += bytes, rgb += 3) {
		/* Most of a test's picture is flat. */
		if (i > 0 && memcmp(pixels, pixels - bytes, bytes) == 0) {
			memcpy(rgb, rgb - 3, 3);
			continue;
		}

		uint64_t pixel = 0;
		memcpy(&pixel, pixels, bytes);

		struct colour shown = each(light_of(format.colorSpace, unpack(format.format, pixel), white_nits), srgb_value);
		rgb[0] = lround(255 * CLAMP(shown.r, 0, 1));
		rgb[1] = lround(255 * CLAMP(shown.g, 0, 1));
		rgb[2] = lround(255 * CLAMP(shown.b, 0, 1));
	}
}
