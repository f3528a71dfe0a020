/* Whether this program is one that Culprit takes. Any thread, from vkCreateInstance. */
#pragma once

#include <stdbool.h>

/* For an instance with that engine's name. A program that is refused sees no trace of us; `culprit run` is told why. */
bool admission_grants(const char *engine);
