/* A run's frames for the page: thinned for the timeline, and counted for the distribution. */
#pragma once

#include <jansson.h>

#include "recording/import/series.h"

/* The series must have frames. The caller owns the result, which page/data.js reads; NULL if memory ran out. */
json_t *frames_pack(const struct series *series, size_t points_max);
/* Returns the names of all sensors, with the readings that the series has, for page/sensors.js. */
json_t *frames_pack_sensors(const struct series *series);
