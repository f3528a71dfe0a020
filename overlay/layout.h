/* From the figures and the options to a scene. The font is used only to measure. */
#pragma once

#include "overlay/panels.h"

/* Sets every byte of the scene, so that two can be compared. False if there is nothing to show or no room for it. */
bool layout_hud(struct scene *scene, struct font *font, const struct content *content, uint32_t image_width,
                uint32_t image_height);
