/* How a run ended, from its flight recorder. */
#pragma once

#include <jansson.h>

#define LAST_MOMENTS_SECONDS 5
#define LAST_MOMENTS_FRAMES 10

/* The report's `last_moments`, which the caller owns; NULL if the folder has no flight recorder with frames. */
json_t *last_moments_pack(const char *folder);
