/* Completes a run that has no last summary, from recovered.json and the flight recorder. For the reader. */
#pragma once

#include <jansson.h>

/* Adds the flight recorder's later frames to the recovered summary, and removes its `open` events. `logged` holds the
 * last logged "slow", "episode", "map" and "segment" summary, under those keys. Returns a new array of the events that
 * were not logged, or NULL if out of memory. */
json_t *recovery_complete(json_t *recovered, const char *flight_path, const json_t *logged);
