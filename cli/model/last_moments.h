/* The last seconds of a run, read from its flight recorder. */
#pragma once

#include <jansson.h>

#define LAST_MOMENTS_SECONDS 5
#define LAST_MOMENTS_FRAMES 10

/* Returns the report's `last_moments`, which the caller owns. Returns NULL if no frames can be read. */
json_t *last_moments_pack(const char *folder);
