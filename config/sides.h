/* The options that differ between the two sides of an A/B run. */
#pragma once

#include "base/text.h"
#include "config/config.h"

bool sides_differ(const struct config *config);
/* Sets each option under test to its value for that side. */
void sides_take(struct config *config, bool is_b);
/* Adds "mode=off, switch.fog=off". Returns the number of options under test. */
size_t sides_describe(const struct config *config, bool is_b, struct text *out);
