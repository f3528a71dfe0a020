/* Saves an image as a PNG file. Only one thread in the process may do so, since the encoder has global state. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Room for three 8K screens; the encoder counts bytes in an int. */
#define PNG_PIXELS_MAX (UINT64_C(1) << 27)

/* `rgb` has three bytes a pixel and no padding. A failure leaves no file, and its reason in errno. */
bool png_save(int folder, const char *name, uint32_t width, uint32_t height, const uint8_t *rgb);
