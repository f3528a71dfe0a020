/* The HUD as a picture: from the figures and the options to pixels, with no GPU. One thread. */
#pragma once

#include "config/config.h"
#include "core/live.h"

struct hud;

struct hud_picture {
	/* Where it goes in the game's image. It lies wholly inside. */
	uint32_t x, y, width, height;
	/* width × height pixels, each the bytes R, G, B, A: sRGB-encoded, then multiplied by alpha. */
	const uint8_t *pixels;
	/* Differs from the last picture's when place or pixels do, so that an unchanged HUD is not uploaded again. */
	uint64_t serial;
};

/* NULL if out of memory. */
struct hud *hud_create(void);
/* Accepts NULL. */
void hud_destroy(struct hud *hud);

/* Reads the font file, if it is not the one in use; that can take seconds. One that cannot be used is logged once and
 * the built-in font stands in. False if there is no font at all. */
bool hud_load_font(struct hud *hud, const char path[PATH_MAX]);

/* The picture is the HUD's, valid until the next call. NULL if there is nothing to draw: the mode is off, the image is
 * too small, or memory ran out. Loads the options' font first, if the caller has not. */
const struct hud_picture *hud_paint(struct hud *hud, const struct live_view *view, const struct config *config,
                                    uint32_t image_width, uint32_t image_height);
