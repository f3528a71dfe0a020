/* Decides whether Culprit runs in this program. Any thread may call it, with or without a session. */
#pragma once

#include <stdbool.h>

/* Returns whether a graphics context with that engine name gets the overlay. `culprit run` is notified of a refusal. */
bool admission_grants(const char *engine);
