/* Private to sensor_reader.c and sensor_probe.c. */
#pragma once

#include "os/sensors/sensor_reader.h"
#include "os/sensors/source.h"

struct sensor_reader {
	struct gpu_address address;
	struct sensor_activity *activity;
	bool has_located_gpu, has_machine, has_gpu;
	bool gpu_is_asleep, has_reported_nvml;
	struct sensors held;
	struct sources sources;
};
