/* The ways in which the test game crashes or exits abruptly. */
#pragma once

#include "tests/game/options.h"

/* Does what the options plan for that frame. Frame 0 is before Vulkan starts. */
void crash_at_frame(const struct options *options, unsigned number);
