/* A run's frames for the page: thinned for the timeline, and counted for the distribution. */
#pragma once

#include <jansson.h>

#include "recording/import/series.h"

/* Returns a new object for page/data.js, JSON's null for an empty series, or NULL if memory ran out. */
json_t *frames_pack(const struct series *series, size_t points_max);
/* Returns the names of all sensors, with the readings that the series has, for page/sensors.js. */
json_t *frames_pack_sensors(const struct series *series);
