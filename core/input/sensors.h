/* The machine's sensors, as plain values that can be copied between threads. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum sensor {
	SENSOR_GPU_LOAD,          /* % */
	SENSOR_GPU_TEMP,          /* °C */
	SENSOR_GPU_JUNCTION_TEMP, /* °C */
	SENSOR_GPU_MEM_TEMP,      /* °C */
	SENSOR_GPU_POWER,         /* W */
	SENSOR_GPU_POWER_LIMIT,   /* W */
	SENSOR_GPU_CORE_CLOCK,    /* MHz */
	SENSOR_GPU_MEM_CLOCK,     /* MHz */
	SENSOR_GPU_VRAM_USED,     /* GiB: the whole card's where the driver tells it, else the game's. */
	SENSOR_GPU_VRAM_TOTAL,    /* GiB */
	SENSOR_GPU_VRAM_EVICTED,  /* GiB of the game's that belong in VRAM and are not there. */
	SENSOR_GPU_THROTTLE,      /* A sum of enum throttle; 0 while the GPU runs free. */
	SENSOR_CPU_LOAD,          /* %, of all cores. */
	SENSOR_CPU_BUSIEST,       /* %, of the busiest one. */
	SENSOR_CPU_TEMP,          /* °C */
	SENSOR_CPU_POWER,         /* W */
	SENSOR_CPU_CLOCK,         /* MHz, of the fastest core. */
	SENSOR_RAM_USED,          /* GiB, of the whole machine. */
	SENSOR_SWAP_USED,         /* GiB */
	SENSOR_PROCESS_RSS,       /* GiB */
	SENSOR_BATTERY,           /* % */
	SENSOR_BATTERY_POWER,     /* W drawn from it; absent unless it is discharging. */
	SENSOR_COUNT,
};

/* A set of sensors is a uint32_t of these bits. */
#define SENSOR_BIT(sensor) (UINT32_C(1) << (sensor))
#define SENSORS_ALL (SENSOR_BIT(SENSOR_COUNT) - 1)
#define SENSORS_OF_GPU (SENSOR_BIT(SENSOR_CPU_LOAD) - 1)

/* The limits that the driver says the GPU has met. */
enum throttle {
	THROTTLE_POWER = 1,
	THROTTLE_CURRENT = 2,
	THROTTLE_HEAT = 4,
	THROTTLE_OTHER = 8,
};

/* One reading of each. Zeroed, all are absent. */
struct sensors {
	uint32_t present;
	float values[SENSOR_COUNT];
};

/* NAN if it is absent. */
static inline double sensors_get(const struct sensors *sensors, enum sensor sensor)
{
	return (sensors->present & SENSOR_BIT(sensor)) ? sensors->values[sensor] : NAN;
}

/* A value that is not finite makes it absent. */
static inline void sensors_set(struct sensors *sensors, enum sensor sensor, double value)
{
	bool finite = isfinite((float)value);

	sensors->values[sensor] = finite ? (float)value : 0;
	sensors->present = (sensors->present & ~SENSOR_BIT(sensor)) | (finite ? SENSOR_BIT(sensor) : 0);
}

/* A sum of enum throttle; 0 if it is absent, too. */
static inline unsigned sensors_throttle(const struct sensors *sensors)
{
	double reasons = sensors_get(sensors, SENSOR_GPU_THROTTLE);

	return reasons > 0 && reasons < 2 * THROTTLE_OTHER ? (unsigned)reasons : 0;
}

struct sensor_kind {
	const char *name;  /* In files: "gpu_temp". MangoHud's, where it has one. */
	const char *label; /* For people: "GPU temperature". */
	const char *unit;  /* "°C"; empty for throttling. */
	int decimals;      /* How many decimals to print. */
};

extern const struct sensor_kind sensor_kinds[SENSOR_COUNT];

/* "power", "power+heat", and so on for a sum of enum throttle; "none" for 0. */
const char *throttle_name(unsigned reasons);
