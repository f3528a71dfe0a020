/* Reads the sensors of the machine and of one GPU. For one thread at a time. Any read may block. */
#pragma once

#include <stdatomic.h>

#include "base/text.h"
#include "core/input/sensors.h"
#include "os/sensors/address.h"

/* This environment variable names a folder that replaces / in the paths of /sys and /proc. */
#define SENSORS_ROOT_VARIABLE "CULPRIT_SENSORS_ROOT"

/* Describes the read in progress, so that another thread can detect a hang. Starts zeroed. */
struct sensor_activity {
	_Atomic int64_t since_ns; /* 0 between reads. */
	_Atomic uint32_t sensors; /* The sensors that a hang of this read would affect. */
};

struct sensor_reading {
	struct sensors sensors;
	uint32_t fresh; /* The sensors read just now. The others keep their values through a failure or a back-off. */
};

struct sensor_reader;

/* `root` is usually "". It and `activity` must outlive the reader. Opens no file. Returns NULL if out of memory. */
struct sensor_reader *sensor_reader_create(const char *root, const struct gpu_address *gpu,
                                           struct sensor_activity *activity);
/* Accepts NULL. */
void sensor_reader_destroy(struct sensor_reader *reader);

/* Returns whether NVML is used. The game may use it too, so the reading thread must share the game's descriptors. */
bool sensor_reader_uses_nvml(struct sensor_reader *reader);

/* Reads only the `wanted` sensors. A rate needs two consecutive reads that want it. `clock_ns` must be monotonic and
 * positive. Each problem that the user should know of is appended to `problem` once. */
void sensor_reader_read(struct sensor_reader *reader, uint32_t wanted, int64_t (*clock_ns)(void),
                        struct sensor_reading *reading, struct text *problem);
