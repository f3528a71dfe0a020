/* Completes a run that has no last summary, from recovered.json and the flight recorder. For the reader. */
#pragma once

#include <jansson.h>

/* Adds to the recovered summary the flight recorder's frames that came after it, and takes its `open` events out.
 * Returns an array, which the caller owns, of the events that were not logged; NULL if out of memory. */
json_t *recovery_complete(json_t *recovered, const char *flight_path, const json_t *logged);
