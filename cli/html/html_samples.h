/* A run's samples for the page, summed by call, slice, thread and zone, at as fine a resolution as fits. */
#pragma once

#include "cli/profile/profile.h"

/* `stretches` is from run_events_read. Returns a new object for page/samples.js, or NULL if memory ran out. */
json_t *html_samples_pack(const struct profile *profile, const json_t *stretches);
