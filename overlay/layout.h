/* Lays the live statistics out as a scene, at the largest scale up to the wanted one that fits the image. */
#pragma once

#include "overlay/panels.h"

/* Returns false if there is nothing to show, or no room. Otherwise sets every byte of the scene, for memcmp. */
bool layout_hud(struct scene *scene, struct font *font, const struct content *content, uint32_t image_width,
                uint32_t image_height);
