#include "layer/hud/hud_encode.h"

#include <math.h>
#include <string.h>

#include "base/macros.h"

void hud_encode_for_linear_blend(uint8_t *to, const uint8_t *from, size_t pixel_count)
{
	static float light[256];

	for (size_t code = 1; code < COUNT_OF(light) && light[255] == 0; code++) {
		float encoded = (float)code / 255;

		light[code] = encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
	}
	for (; pixel_count > 0; pixel_count--, from += 4, to += 4) {
		/* Green stands for the brightness. */
		int over_black = from[1], over_white = MIN(over_black + 255 - from[3], 255);
		float through = light[over_white] - light[over_black];
		const uint8_t pixel[4] = { from[0], from[1], from[2], (uint8_t)(255.5f - 255 * through) };

		memcpy(to, pixel, sizeof(pixel));
	}
}
