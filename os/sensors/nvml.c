/* Sensors from NVIDIA's NVML, which is loaded at the first read. Each query is a source, since costs differ widely. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/sensors/source.h"

#define LIBRARY "libnvidia-ml.so.1"

enum {
	NVML_NOT_SUPPORTED = 3,
	NVML_NO_PERMISSION = 4,
	NVML_GPU_IS_LOST = 15,
};
enum {
	TEMPERATURE_OF_GPU = 0,
	CLOCK_OF_CORE = 0,
	CLOCK_OF_MEMORY = 2,
};
enum {
	MEMORY_TOTAL = 0,
	MEMORY_USED = 2,
};

#define POWER_BITS 0x84u /* The power cap, and the power brake. */
#define HEAT_BITS 0x60u
#define SLOWDOWN_BIT 0x8u /* By the hardware, for heat or power. */

enum shape {
	SHAPE_NUMBER,    /* (device, unsigned *), which may be given two numbers. */
	SHAPE_NUMBER_OF, /* (device, int, unsigned *) */
	SHAPE_MEMORY,
	SHAPE_REASONS,
};

static const struct query {
	enum sensor sensor;
	enum shape shape;
	const char *function, *older_function;
	int which;
	double scale;
} queries[] = {
	{ SENSOR_GPU_LOAD, SHAPE_NUMBER, "nvmlDeviceGetUtilizationRates", .scale = 1 },
	{ SENSOR_GPU_TEMP, SHAPE_NUMBER_OF, "nvmlDeviceGetTemperature", .which = TEMPERATURE_OF_GPU, .scale = 1 },
	{ SENSOR_GPU_POWER, SHAPE_NUMBER, "nvmlDeviceGetPowerUsage", .scale = 1e-3 },
	{ SENSOR_GPU_POWER_LIMIT, SHAPE_NUMBER, "nvmlDeviceGetEnforcedPowerLimit", .scale = 1e-3 },
	{ SENSOR_GPU_CORE_CLOCK, SHAPE_NUMBER_OF, "nvmlDeviceGetClockInfo", .which = CLOCK_OF_CORE, .scale = 1 },
	{ SENSOR_GPU_MEM_CLOCK, SHAPE_NUMBER_OF, "nvmlDeviceGetClockInfo", .which = CLOCK_OF_MEMORY, .scale = 1 },
	{ SENSOR_GPU_VRAM_USED, SHAPE_MEMORY, "nvmlDeviceGetMemoryInfo", .scale = GIB_PER_BYTE },
	{ SENSOR_GPU_THROTTLE, SHAPE_REASONS, "nvmlDeviceGetCurrentClocksEventReasons",
	  .older_function = "nvmlDeviceGetCurrentClocksThrottleReasons" },
};

struct nvml {
	struct sensor_path bus_id;
	void *library; /* Never unloaded: it may have threads of its own. */
	void *device;
	bool was_tried, is_started;
};

struct nvml_call {
	struct nvml *nvml;
	const struct query *query;
	void *function; /* Cached, since dlsym waits for any library that the game is loading. */
};

static bool start(struct nvml *nvml)
{
	if (nvml->was_tried)
		return nvml->device;
	nvml->was_tried = true;
	nvml->library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
	if (!nvml->library)
		return false;

	int (*init)(void) = dlsym(nvml->library, "nvmlInit_v2");
	int (*find)(const char *, void **) = dlsym(nvml->library, "nvmlDeviceGetHandleByPciBusId_v2");

	nvml->is_started = init && find && init() == 0;
	if (nvml->is_started && find(nvml->bus_id.text, &nvml->device) != 0)
		nvml->device = NULL;
	return nvml->device;
}

static unsigned reasons_in(uint64_t mask)
{
	unsigned reasons = (mask & POWER_BITS ? THROTTLE_POWER : 0) | (mask & HEAT_BITS ? THROTTLE_HEAT : 0);

	/* The remaining bits only report idleness and settings. */
	return !reasons && mask & SLOWDOWN_BIT ? THROTTLE_OTHER : reasons;
}

/* Returns NVML's result. */
static int ask(void *device, const struct query *query, void *function, struct sensors *sensors)
{
	int (*get)(void *, void *) = function;
	int (*get_of)(void *, int, void *) = function;
	union {
		unsigned numbers[2];
		uint64_t mask;
		uint64_t memory[3];
	} answer = { .memory = { 0 } };
	int result = query->shape == SHAPE_NUMBER_OF ? get_of(device, query->which, &answer) : get(device, &answer);

	if (result != 0)
		return result;
	if (query->shape == SHAPE_MEMORY) {
		sensors_set(sensors, SENSOR_GPU_VRAM_USED, (double)answer.memory[MEMORY_USED] * query->scale);
		sensors_set(sensors, SENSOR_GPU_VRAM_TOTAL, (double)answer.memory[MEMORY_TOTAL] * query->scale);
	} else {
		sensors_set(sensors, query->sensor,
		            query->shape == SHAPE_REASONS ? reasons_in(answer.mask) : answer.numbers[0] * query->scale);
	}
	return 0;
}

static int read_nvml(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	struct nvml_call *nvml_call = source->state;
	const struct query *query = nvml_call->query;

	if (!start(nvml_call->nvml))
		return ELIBACC;
	if (!nvml_call->function)
		nvml_call->function = dlsym(nvml_call->nvml->library, query->function);
	if (!nvml_call->function && query->older_function)
		nvml_call->function = dlsym(nvml_call->nvml->library, query->older_function);
	switch (nvml_call->function ? ask(nvml_call->nvml->device, query, nvml_call->function, sensors)
	                            : NVML_NOT_SUPPORTED) {
	case 0:
		return 0;
	case NVML_NOT_SUPPORTED:
		return ENOSYS;
	case NVML_NO_PERMISSION:
		return EACCES;
	case NVML_GPU_IS_LOST:
		return ENODEV;
	default:
		return EIO;
	}
}

void nvml_offer(struct sources *sources)
{
	/* The device folder's real name is its PCI address, even if the folder was found through a DRM node. */
	char *folder = realpath(sources->gpu.text, NULL);

	sources->nvml = folder ? calloc(1, sizeof(*sources->nvml)) : NULL;
	if (sources->nvml)
		sources->nvml->bus_id = sensor_path("%s", basename(folder));
	free(folder);
	for (size_t i = 0; i < COUNT_OF(queries) && sources->nvml; i++) {
		struct nvml_call *nvml_call = malloc(sizeof(*nvml_call));
		struct source source = {
			.gives = SENSOR_BIT(queries[i].sensor) |
			         (queries[i].shape == SHAPE_MEMORY ? SENSOR_BIT(SENSOR_GPU_VRAM_TOTAL) : 0),
			.read = read_nvml,
			.path = sensor_path("%s", queries[i].function),
			.asks_gpu = true,
			.state = nvml_call,
		};

		if (!nvml_call)
			return;
		*nvml_call = (struct nvml_call){ .nvml = sources->nvml, .query = &queries[i] };
		sources_add(sources, source);
	}
}

void nvml_destroy(struct nvml *nvml)
{
	int (*stop)(void) = nvml && nvml->is_started ? dlsym(nvml->library, "nvmlShutdown") : NULL;

	if (stop)
		stop();
	free(nvml);
}
