/* The TrueType file that was embedded at build time. */
#pragma once

#include <stdint.h>

extern const uint8_t builtin_font[];
extern const uint32_t builtin_font_bytes;
