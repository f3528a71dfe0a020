/* Which sensors work on this machine, for `culprit doctor`. */
#pragma once

#include "core/input/sensors.h"
#include "os/sensors/address.h"

#define SENSOR_ACCOUNT_BYTES 200

struct sensor_account {
	bool works;
	double value;                    /* NAN unless it works; NAN too if only a running game has a value. */
	char text[SENSOR_ACCOUNT_BYTES]; /* Plain text: the source, or why there is none and how to fix that. */
};

/* Reads each sensor twice, 200 ms apart. The sensors in SENSORS_OF_GPU come from `gpu`, which is not woken if it
 * sleeps. The other sensors do not depend on `gpu`, except that an APU may report its CPU's power. */
void sensors_probe(const struct gpu_address *gpu, struct sensor_account accounts[SENSOR_COUNT]);
