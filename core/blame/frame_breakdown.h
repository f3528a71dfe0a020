/* Picks the threads to list in a slow frame's breakdown. */
#pragma once

#include "core/blame/evidence.h"
#include "core/frames/spans.h"

void frame_breakdown_pick_threads(const struct evidence *evidence, int32_t at_fault, struct frame_breakdown *breakdown);
