/* Records the drawing of a sheet by a compute shader. The painter. */
#pragma once

#include "layer/hud/hud_texture.h"

/* The pipeline and the descriptors are bound already. */
void hud_blend_record(const struct hud_texture *texture, const struct hud_target *target, uint32_t image);
