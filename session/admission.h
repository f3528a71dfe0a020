/* Whether this program is one that Culprit takes. Any thread. The answer is for the process, and needs no session. */
#pragma once

#include <stdbool.h>

/* For a graphics context with that engine's name. A program that is refused sees no trace of us; `culprit run` is told
 * why. */
bool admission_grants(const char *engine);
