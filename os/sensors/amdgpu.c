/* amdgpu's files of one value each. */
#include "os/sensors/source.h"

void amdgpu_offer(struct sources *sources, const char *hwmon)
{
	const char *gpu = sources->gpu.text;

	/* First, since on an APU hwmon's power includes the CPU's. */
	amdgpu_metrics_offer(sources);
	sources_offer_value(sources, SENSOR_GPU_LOAD, gpu, "gpu_busy_percent", 1);
	sources_offer_value(sources, SENSOR_GPU_TEMP, hwmon, "temp1_input", 1e-3);
	sources_offer_value(sources, SENSOR_GPU_JUNCTION_TEMP, hwmon, "temp2_input", 1e-3);
	sources_offer_value(sources, SENSOR_GPU_MEM_TEMP, hwmon, "temp3_input", 1e-3);
	sources_offer_value(sources, SENSOR_GPU_POWER, hwmon, "power1_average", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_POWER, hwmon, "power1_input", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_POWER_LIMIT, hwmon, "power1_cap", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_CORE_CLOCK, hwmon, "freq1_input", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_MEM_CLOCK, hwmon, "freq2_input", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_VRAM_USED, gpu, "mem_info_vram_used", GIB_PER_BYTE);
	sources_offer_value(sources, SENSOR_GPU_VRAM_TOTAL, gpu, "mem_info_vram_total", GIB_PER_BYTE);
	fdinfo_offer(sources,
	             SENSOR_BIT(SENSOR_GPU_LOAD) | SENSOR_BIT(SENSOR_GPU_VRAM_USED) | SENSOR_BIT(SENSOR_GPU_VRAM_EVICTED));
}
