/* Private to os/sensors/. A source is one read, which may give several sensors. Each sensor is permanently assigned to
 * the first source offered for it that can be opened. */
#pragma once

#include "core/input/sensors.h"
#include "os/sensors/address.h"
#include "os/sensors/files.h"

#define SOURCES_MAX SENSOR_COUNT
#define GIB_PER_BYTE (1.0 / (1 << 30))

struct source {
	uint32_t gives;
	/* Returns 0 or an errno. `since_ns` is the time since the last read that returned 0 or EAGAIN. If it is 0, a
	 * counter only stores its baseline. EAGAIN means that the baseline is stored but there is no rate yet. */
	int (*read)(struct source *source, int64_t since_ns, struct sensors *sensors);
	/* Optional. Runs before each read. It queries no driver, so it is not timed as part of the read. */
	void (*prepare)(struct source *source, int64_t since_ns);
	struct sensor_path path; /* For a library, this is the function's name. */
	bool asks_gpu;           /* A read may wake the GPU, and take locks that the game needs. */
	bool is_of_game;         /* Its values describe the process that reads it. */
	/* These fields are for `read`. `state` is freed with the source. */
	struct sensor_path second_path;
	double scale;
	int64_t count, wraps_at;
	void *state;
	/* These fields are for sensor_reader.c. */
	int error, slow_reads;
	int64_t read_ns, valued_ns, due_ns;
	bool was_reported;
};

struct sources {
	const char *root;
	struct source all[SOURCES_MAX];
	size_t count;
	uint32_t given;
	struct sensor_path forbidden[SENSOR_COUNT]; /* A file that has the sensor, but that this user may not read. */
	struct sensor_path gpu, driver;             /* The GPU's folder, and its driver's name. */
	struct nvml *nvml;
};

/* Adds the source for those of its sensors that have no source yet. If there are none, frees its state. */
void sources_add(struct sources *sources, struct source source);
/* Like sources_add, but only if the source's path can be opened. */
void sources_offer(struct sources *sources, struct source source);
/* Offers a file that holds the sensor's value, in units of `scale`. */
void sources_offer_value(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                         double scale);
/* Offers a file that counts microjoules. `wraps_at` is 0 if the counter never wraps. */
void sources_offer_energy(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                          int64_t wraps_at);

void cpu_load_offer(struct sources *sources);
void cpu_chip_offer(struct sources *sources);
void memory_offer(struct sources *sources);
void battery_offer(struct sources *sources);

/* Fills `gpu` and `driver` without calling the driver. Both stay empty if there is no such device. */
void gpu_locate(struct sources *sources, const struct gpu_address *address);
bool gpu_is_asleep(const struct sources *sources);
/* The GPU must be located and awake. */
void gpu_offer(struct sources *sources);

void amdgpu_offer(struct sources *sources, const char *hwmon);
void amdgpu_metrics_offer(struct sources *sources, const char *hwmon);
void i915_offer(struct sources *sources, const char *hwmon);
void xe_offer(struct sources *sources, const char *hwmon);
void fdinfo_offer(struct sources *sources, uint32_t gives);
/* These sources' reads return ELIBACC if NVML cannot be loaded or started. */
void nvml_offer(struct sources *sources);
/* Accepts NULL. */
void nvml_destroy(struct nvml *nvml);
