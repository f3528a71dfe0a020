/* The formats of the off-screen surface, and what a display of plain sRGB makes of their pixels. It shares nothing with
 * the layer's own conversions, which it is there to check. */
#pragma once

#include "tests/mock/mock.h"

#define DISPLAY_PIXEL_BYTES_MAX 8

VkResult display_list_formats(uint32_t *room, VkSurfaceFormatKHR *answer);
/* Light beyond sRGB is clipped. In an HDR image, MOCK_WHITE_NITS is white. With MOCK_HIDDEN_HDR the format alone
 * decides that an image is HDR. */
void display_convert(VkSurfaceFormatKHR format, const unsigned char *pixels, size_t count, unsigned char *rgb);
