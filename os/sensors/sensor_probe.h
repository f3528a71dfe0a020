/* Which sensors work on this machine, for `culprit doctor`. */
#pragma once

#include "core/input/sensors.h"
#include "os/sensors/address.h"

#define SENSOR_ACCOUNT_BYTES 200

struct sensor_account {
	bool works;
	double value;                    /* NAN unless it works; NAN too if only a running game has a value. */
	char text[SENSOR_ACCOUNT_BYTES]; /* Where it is read from; or why not, and what would mend that. Plain text. */
};

/* Reads each sensor twice, a fifth of a second apart. The sensors in SENSORS_OF_GPU are that GPU's, which is left
 * asleep if it is. The rest are the same for any address, except that an APU may tell the power of its CPU. */
void sensors_probe(const struct gpu_address *gpu, struct sensor_account accounts[SENSOR_COUNT]);
