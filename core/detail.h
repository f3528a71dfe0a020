/* Says in words what a slow frame's cause was. */
#pragma once

#include "core/blame.h"

/* Fills thread, brief and detail for the cause that is set. `at_fault` may be NULL. */
void detail_write(const struct evidence *evidence, const struct history *at_fault, struct slow_frame *slow);
