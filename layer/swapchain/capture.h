/* A picture of the game's image, without the HUD. The analyzer asks; the painter prepares a copy; the next present
 * submits it; the painter converts the result; the analyzer takes it. None of them waits for another. */
#pragma once

#include "layer/objects.h"

struct capture_image {
	uint32_t width, height;
	uint8_t
		*rgb; /* Packed, upright, top row first, from malloc. NULL if it failed, and then the reason has been logged. */
};

/* The analyzer. */

/* Ignored while busy. If the swapchain is rebuilt meanwhile, the picture is of its successor. */
void capture_ask(uint32_t swapchain_serial);
/* From the asking until the taking. Meanwhile, call painter_wake and capture_take in every round. */
bool capture_is_busy(void);
/* True once for each asking, within a few seconds. The pixels are then the caller's. */
bool capture_take(struct capture_image *image);

/* The painter, holding devices_lock. */
void capture_update(double hdr_white_nits);
