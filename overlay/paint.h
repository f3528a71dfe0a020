/* Rasterises a scene. */
#pragma once

#include "overlay/scene.h"

/* Fills the panel's width × height pixels, each the bytes R, G, B, A: sRGB-encoded, then multiplied by alpha. */
void paint_scene(const struct scene *scene, uint32_t *pixels);
