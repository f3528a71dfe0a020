/* Reads the sensors of the machine and of one GPU. One thread at a time, which any read may block. */
#pragma once

#include <stdatomic.h>

#include "base/text.h"
#include "core/input/sensors.h"
#include "os/sensors/address.h"

/* Names a folder that stands for / in the paths of /sys and /proc. */
#define SENSORS_ROOT_VARIABLE "CULPRIT_SENSORS_ROOT"

/* The read in progress, for another thread to tell that it hangs. Starts zeroed. */
struct sensor_activity {
	_Atomic int64_t since_ns; /* 0 between reads. */
	_Atomic uint32_t sensors; /* Those that would hang with it. */
};

struct sensor_reading {
	struct sensors sensors;
	uint32_t fresh; /* Those that were read just now. The rest are held over a failure or a back-off. */
};

struct sensor_reader;

/* `root` is empty for the real one. It and `activity` must outlive the reader. Touches no file. NULL if out of memory.
 */
struct sensor_reader *sensor_reader_create(const char *root, const struct gpu_address *gpu,
                                           struct sensor_activity *activity);
/* Accepts NULL. */
void sensor_reader_destroy(struct sensor_reader *reader);

/* Whether the GPU is read through NVML. The game may use that too, so the calling thread must share its descriptors. */
bool sensor_reader_uses_nvml(struct sensor_reader *reader);

/* Reads what is wanted and no more. A rate comes from the second read in a row that wants it. The clock is monotonic,
 * and above 0. What the user should know, once, is added to `problem`. */
void sensor_reader_read(struct sensor_reader *reader, uint32_t wanted, int64_t (*clock_ns)(void),
                        struct sensor_reading *reading, struct text *problem);
