/* Sensors from amdgpu's single-value sysfs files. */
#include <stdlib.h>

#include "os/sensors/source.h"

/* Bonaire, Hawaii, Tonga and Fiji have no direct power query. The kernel makes their firmware log the power instead,
 * which delays the game's frames at each read. */
static bool power_read_stalls(const char *gpu)
{
	static const struct {
		long first, last;
	} devices[] = { { 0x6640, 0x665F }, { 0x67A0, 0x67BF }, { 0x6920, 0x693F }, { 0x7300, 0x730F } };
	char text[16];
	long device = sensor_file_read(gpu, "device", text, sizeof(text), NULL) == 0 ? strtol(text, NULL, 16) : 0;

	for (size_t i = 0; i < COUNT_OF(devices); i++)
		if (device >= devices[i].first && device <= devices[i].last)
			return true;
	return false;
}

/* An APU's "VRAM" is a small carve-out of RAM. Once that is full, buffers go to GTT, which is the same RAM. */
static int read_apu_memory(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	bool is_use = source->gives == SENSOR_BIT(SENSOR_GPU_VRAM_USED);
	int64_t vram_bytes = 0, gtt_bytes = 0;
	int error =
		sensor_file_number(source->path.text, is_use ? "mem_info_vram_used" : "mem_info_vram_total", &vram_bytes);

	if (!error)
		error = sensor_file_number(source->path.text, is_use ? "mem_info_gtt_used" : "mem_info_gtt_total", &gtt_bytes);
	if (!error)
		sensors_set(sensors, is_use ? SENSOR_GPU_VRAM_USED : SENSOR_GPU_VRAM_TOTAL,
		            ((double)vram_bytes + (double)gtt_bytes) * GIB_PER_BYTE);
	return error;
}

static void offer_apu_memory(struct sources *sources, enum sensor sensor)
{
	sources_offer(sources,
	              (struct source){
					  .gives = SENSOR_BIT(sensor), .read = read_apu_memory, .path = sources->gpu, .asks_gpu = true });
}

void amdgpu_offer(struct sources *sources, const char *hwmon)
{
	const char *gpu = sources->gpu.text;
	/* Only an APU has a northbridge, whose voltage this is. */
	bool is_apu = sensor_file_exists(hwmon, "in1_input");

	/* gpu_metrics is offered first, since on an APU the power in hwmon includes the CPU's. */
	amdgpu_metrics_offer(sources, hwmon);
	sources_offer_value(sources, SENSOR_GPU_LOAD, gpu, "gpu_busy_percent", 1);
	sources_offer_value(sources, SENSOR_GPU_TEMP, hwmon, "temp1_input", 1e-3);
	sources_offer_value(sources, SENSOR_GPU_JUNCTION_TEMP, hwmon, "temp2_input", 1e-3);
	sources_offer_value(sources, SENSOR_GPU_MEM_TEMP, hwmon, "temp3_input", 1e-3);
	if (!power_read_stalls(gpu)) {
		sources_offer_value(sources, SENSOR_GPU_POWER, hwmon, "power1_average", 1e-6);
		sources_offer_value(sources, SENSOR_GPU_POWER, hwmon, "power1_input", 1e-6);
	}
	sources_offer_value(sources, SENSOR_GPU_POWER_LIMIT, hwmon, "power1_cap", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_CORE_CLOCK, hwmon, "freq1_input", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_MEM_CLOCK, hwmon, "freq2_input", 1e-6);
	if (is_apu) {
		offer_apu_memory(sources, SENSOR_GPU_VRAM_USED);
		offer_apu_memory(sources, SENSOR_GPU_VRAM_TOTAL);
	}
	sources_offer_value(sources, SENSOR_GPU_VRAM_USED, gpu, "mem_info_vram_used", GIB_PER_BYTE);
	sources_offer_value(sources, SENSOR_GPU_VRAM_TOTAL, gpu, "mem_info_vram_total", GIB_PER_BYTE);
	fdinfo_offer(sources, SENSOR_BIT(SENSOR_GPU_LOAD) | SENSOR_BIT(SENSOR_GPU_VRAM_USED) |
	                          (is_apu ? 0 : SENSOR_BIT(SENSOR_GPU_VRAM_EVICTED)));
}
