/* A run's samples for the page, summed by call, slice, thread and zone, at as fine a resolution as fits. */
#pragma once

#include "cli/profile/profile.h"

/* `stretches` are the course's. The caller owns the result, which page/samples.js reads; NULL if memory ran out. */
json_t *html_samples_pack(const struct profile *profile, const json_t *stretches);
