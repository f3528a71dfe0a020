/* Finds one GPU in sysfs, and chooses its sources by its driver. */
#include <string.h>

#include "base/text.h"
#include "os/sensors/source.h"

void gpu_locate(struct sources *sources, const struct gpu_address *address)
{
	if (address->has_pci)
		sources->gpu = sensor_path("%s/sys/bus/pci/devices/%04x:%02x:%02x.%x", sources->root, address->domain,
		                           address->bus, address->device, address->function);
	if (address->has_node && !sensor_file_exists(sources->gpu.text, "driver"))
		sources->gpu = sensor_path("%s/sys/dev/char/%u:%u/device", sources->root, address->major, address->minor);
	sources->driver = sensor_link_name(sources->gpu.text, "driver");
	if (!sources->driver.text[0])
		sources->gpu.text[0] = '\0';
}

bool gpu_is_asleep(const struct sources *sources)
{
	char status[32];

	/* "suspended" or "suspending" */
	return sensor_file_read(sources->gpu.text, "power/runtime_status", status, sizeof(status), NULL) == 0 &&
	       text_starts_with(status, "suspend");
}

void gpu_offer(struct sources *sources)
{
	const char *driver = sources->driver.text;
	struct sensor_path hwmon = { 0 };

	if (strcmp(driver, "nvidia") == 0) {
		nvml_offer(sources);
		return;
	}
	sensor_folder_next(sensor_path("%s/hwmon", sources->gpu.text).text, "hwmon*", &hwmon);
	if (strcmp(driver, "amdgpu") == 0) {
		amdgpu_offer(sources, hwmon.text);
	} else if (strcmp(driver, "i915") == 0) {
		i915_offer(sources, hwmon.text);
	} else if (strcmp(driver, "xe") == 0) {
		xe_offer(sources, hwmon.text);
	} else {
		sources_offer_value(sources, SENSOR_GPU_TEMP, hwmon.text, "temp1_input", 1e-3);
		sources_offer_value(sources, SENSOR_GPU_POWER, hwmon.text, "power1_input", 1e-6);
	}
	fdinfo_offer(sources, SENSOR_BIT(SENSOR_GPU_LOAD) | SENSOR_BIT(SENSOR_GPU_VRAM_USED));
}
