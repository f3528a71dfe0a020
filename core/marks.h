/* Gathers a frame's work marks. */
#pragma once

#include "core/blame.h"

void marks_gather(const struct evidence *evidence, struct work *work);
