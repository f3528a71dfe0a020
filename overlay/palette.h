/* The HUD's colours. */
#pragma once

#include "core/cause.h"

/* sRGB, not multiplied by alpha. */
struct colour {
	uint8_t red, green, blue, alpha;
};

#define COLOUR_PANEL ((struct colour){ 10, 12, 17, 255 })
#define COLOUR_FIGURE ((struct colour){ 245, 247, 250, 255 })
#define COLOUR_LABEL ((struct colour){ 170, 178, 191, 255 })
#define COLOUR_HEADING ((struct colour){ 150, 186, 240, 255 })
#define COLOUR_RECORDING ((struct colour){ 255, 69, 58, 255 })
#define COLOUR_RULE ((struct colour){ 255, 255, 255, 30 })
#define COLOUR_PLOT ((struct colour){ 0, 0, 0, 90 })
/* An ordinary frame in the graph. It is darker than the colour of any cause. */
#define COLOUR_FRAME ((struct colour){ 62, 71, 88, 255 })
#define COLOUR_FRAME_TOP ((struct colour){ 190, 198, 212, 255 })

static inline struct colour palette_cause(enum cause cause)
{
	uint32_t rgb = cause_kinds[cause].colour;

	return (struct colour){ rgb >> 16, (rgb >> 8) & 0xFF, rgb & 0xFF, 255 };
}
