/* The options that an A/B run puts under test, taken together. Side A is false, and B true. */
#pragma once

#include "base/text.h"
#include "config/config.h"

bool sides_differ(const struct config *config);
/* Gives each option under test its value for that side. */
void sides_take(struct config *config, bool is_b);
/* Adds "mode=off, switch.fog=off". Returns the number of options under test. */
size_t sides_describe(const struct config *config, bool is_b, struct text *out);
