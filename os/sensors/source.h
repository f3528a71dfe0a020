/* Private to os/sensors/: where the sensors come from. A source is one read, which may give several sensors. Of the
 * sources that are offered for a sensor, the first that can be opened has it for good. */
#pragma once

#include "core/input/sensors.h"
#include "os/sensors/address.h"
#include "os/sensors/files.h"

#define SOURCES_MAX SENSOR_COUNT
#define GIB_PER_BYTE (1.0 / (1 << 30))

struct source {
	uint32_t gives;
	/* Returns 0 or an errno. `since_ns` is the time since the last read that returned 0 or EAGAIN; with 0, counters
	 * only note where they stand. EAGAIN says that they have, but have no rate to give. */
	int (*read)(struct source *source, int64_t since_ns, struct sensors *sensors);
	/* May be NULL. Work ahead of each read that asks no driver, and so is not timed with it. */
	void (*prepare)(struct source *source, int64_t since_ns);
	struct sensor_path path; /* Or for a library, the function. */
	bool asks_gpu;           /* It may wake the GPU, and take locks that the game needs. */
	bool is_of_game;         /* Its values are of the process that reads it. */
	/* For `read`. The state is freed with the source. */
	struct sensor_path second_path;
	double scale;
	int64_t count, wraps_at;
	void *state;
	/* For the reader. */
	int error, slow_reads;
	int64_t read_ns, valued_ns, due_ns;
	bool was_reported;
};

struct sources {
	const char *root;
	struct source all[SOURCES_MAX];
	size_t count;
	uint32_t given;
	struct sensor_path forbidden[SENSOR_COUNT]; /* A file that would give it, but is not for this user. */
	struct sensor_path gpu, driver;             /* The GPU's folder, and its driver's name. */
	struct nvml *nvml;
};

/* NULL, with the state freed, if other sources give all of that already. */
void sources_add(struct sources *sources, struct source source);
/* The same if the path can be opened. */
void sources_offer(struct sources *sources, struct source source);
/* A file that holds the value, in units of `scale`. */
void sources_offer_value(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                         double scale);
/* A file that counts microjoules. `wraps_at` is 0 if it never does. */
void sources_offer_energy(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                          int64_t wraps_at);

void cpu_load_offer(struct sources *sources);
void cpu_chip_offer(struct sources *sources);
void memory_offer(struct sources *sources);
void battery_offer(struct sources *sources);

/* Fills `gpu` and `driver`, with no call to the driver. Both stay empty if there is no such device. */
void gpu_locate(struct sources *sources, const struct gpu_address *address);
bool gpu_is_asleep(const struct sources *sources);
/* Of a GPU that is located and awake. */
void gpu_offer(struct sources *sources);

void amdgpu_offer(struct sources *sources, const char *hwmon);
void amdgpu_metrics_offer(struct sources *sources, const char *hwmon);
void i915_offer(struct sources *sources, const char *hwmon);
void xe_offer(struct sources *sources, const char *hwmon);
void fdinfo_offer(struct sources *sources, uint32_t gives);
/* Its reads return ELIBACC if the library cannot be loaded or started. */
void nvml_offer(struct sources *sources);
/* Accepts NULL. */
void nvml_destroy(struct nvml *nvml);
