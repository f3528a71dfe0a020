/* Finds the option for a key that a user typed. */
#pragma once

#include "config/options.h"

/* Returns NULL if there is no such option. `problem` then names what was probably meant, or lists all options. */
const struct option_def *option_find(const char *key, struct text *problem);
