/* The names of all sensors, and the course of those that the frames have, as page/sensors.js reads them. */
#pragma once

#include <jansson.h>

#include "recording/import/series.h"

json_t *sensors_pack(const struct series *series);
