/* Picks the threads that tell most about a slow frame. */
#pragma once

#include "core/evidence.h"
#include "core/spans.h"

void anatomy_pick_threads(const struct evidence *evidence, int32_t at_fault, struct anatomy *anatomy);
