#include "core/input/sensors.h"

#include "base/macros.h"

const struct sensor_kind sensor_kinds[SENSOR_COUNT] = {
	[SENSOR_GPU_LOAD] = { "gpu_load", "GPU load", "%", 0 },
	[SENSOR_GPU_TEMP] = { "gpu_temp", "GPU temperature", "°C", 0 },
	[SENSOR_GPU_JUNCTION_TEMP] = { "gpu_junction_temp", "GPU hotspot", "°C", 0 },
	[SENSOR_GPU_MEM_TEMP] = { "gpu_mem_temp", "VRAM temperature", "°C", 0 },
	[SENSOR_GPU_POWER] = { "gpu_power", "GPU power", "W", 1 },
	[SENSOR_GPU_POWER_LIMIT] = { "gpu_power_limit", "GPU power limit", "W", 1 },
	[SENSOR_GPU_CORE_CLOCK] = { "gpu_core_clock", "GPU clock", "MHz", 0 },
	[SENSOR_GPU_MEM_CLOCK] = { "gpu_mem_clock", "VRAM clock", "MHz", 0 },
	[SENSOR_GPU_VRAM_USED] = { "gpu_vram_used", "VRAM used", "GiB", 2 },
	[SENSOR_GPU_VRAM_TOTAL] = { "gpu_vram_total", "VRAM size", "GiB", 2 },
	[SENSOR_GPU_VRAM_EVICTED] = { "gpu_vram_evicted", "VRAM evicted", "GiB", 2 },
	[SENSOR_GPU_THROTTLE] = { "gpu_throttle", "GPU throttling", "", 0 },
	[SENSOR_CPU_LOAD] = { "cpu_load", "CPU load", "%", 0 },
	[SENSOR_CPU_BUSIEST] = { "cpu_busiest", "Busiest core", "%", 0 },
	[SENSOR_CPU_TEMP] = { "cpu_temp", "CPU temperature", "°C", 0 },
	[SENSOR_CPU_POWER] = { "cpu_power", "CPU power", "W", 1 },
	[SENSOR_CPU_CLOCK] = { "cpu_mhz", "CPU clock", "MHz", 0 },
	[SENSOR_RAM_USED] = { "ram_used", "RAM used", "GiB", 2 },
	[SENSOR_SWAP_USED] = { "swap_used", "Swap used", "GiB", 2 },
	[SENSOR_PROCESS_RSS] = { "process_rss", "The game's RAM", "GiB", 2 },
	[SENSOR_BATTERY] = { "battery", "Battery", "%", 0 },
	[SENSOR_BATTERY_POWER] = { "battery_power", "Battery drain", "W", 1 },
};

const char *throttle_name(unsigned reasons)
{
	static const char *const names[] = {
		"none", "power", "current", "power+current", "heat", "power+heat", "current+heat", "power+current+heat",
	};

	/* "other" is shown only if it is the sole reason. */
	return reasons == THROTTLE_OTHER ? "other" : names[reasons % COUNT_OF(names)];
}
