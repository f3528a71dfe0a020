/* A reader of sensors on a made-up /sys and /proc, in a new working directory for each test. */
#pragma once

#include "os/sensors/sensor_reader.h"
#include "tests/unit/unit.h"

/* The GPU that presents. */
#define GPU "sys/bus/pci/devices/0000:03:00.0"
#define HWMON GPU "/hwmon/hwmon7"

int rig_setup(void **state);
int rig_teardown(void **state);
#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_setup, rig_teardown)

/* These functions also create the parent folders. */
void put(const char *path, const char *text);
void put_bytes(const char *path, const void *bytes, size_t count);
void put_link(const char *path, const char *target);
/* Makes the GPU a Radeon, with the files of one value each. */
void put_amdgpu(void);
/* Descriptors 5 and 6 are one client of the GPU, and 7 is a client of another. */
void put_client(const char *fdinfo);

/* Replaces the reader with a new one. */
void rig_use_gpu(struct gpu_address address);
/* From now on, each opening of this file or folder puts the rig's clock a second ahead. */
void rig_make_slow(const char *path);
/* Reads the sensors, one second after the previous read ended. */
void rig_read(uint32_t wanted);
extern struct sensor_reading reading;
/* These give the results of the last read. */
extern char problem[];

#define assert_reads(sensor, wanted) assert_true(fabs(sensors_get(&reading.sensors, sensor) - (wanted)) < 1e-3)
#define assert_absent(sensor) assert_true(isnan(sensors_get(&reading.sensors, sensor)))
