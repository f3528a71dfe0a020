/* What the test game says through culprit.h, and what it leaks. */
#pragma once

#include "tests/game/options.h"

/* Call while there is no Vulkan instance. */
void tell_outside_vulkan(const struct options *options, const char *message);
/* Call before that frame's present. */
void tell_frame(const struct options *options, struct kit_gpu *gpu, unsigned number);
