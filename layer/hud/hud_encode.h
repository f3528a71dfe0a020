/* Makes the HUD look the same on _SRGB and UNORM swapchains. Used only on the session thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The picture is made to be blended on sRGB-encoded values, as a UNORM image is. An _SRGB image blends in linear light,
 * where the same alpha lets far more of a bright scene through. This copies the pixels with the alpha that gives the
 * same result over black and over white. */
void hud_encode_for_linear_blend(uint8_t *to, const uint8_t *from, size_t pixel_count);
