/* Sensors of i915 and xe, which report the same figures under different names. Integrated GPUs have no hwmon. */
#include "os/sensors/source.h"

/* `path` is the status file. The path of each reason's file is `second_path` with the reason's name appended. */
static int read_throttle(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	static const struct {
		const char *name;
		enum throttle reason;
	} files[] = {
		{ "pl1", THROTTLE_POWER },      { "pl2", THROTTLE_POWER },          { "pl4", THROTTLE_CURRENT },
		{ "vr_tdc", THROTTLE_CURRENT }, { "thermal", THROTTLE_HEAT },       { "prochot", THROTTLE_HEAT },
		{ "ratl", THROTTLE_HEAT },      { "vr_thermalert", THROTTLE_HEAT },
	};
	unsigned reasons = 0;
	int64_t is_throttled;
	int error = sensor_file_number(source->path.text, "", &is_throttled);

	if (error)
		return error;
	for (size_t i = 0; i < COUNT_OF(files) && is_throttled; i++)
		if (sensor_file_says(sensor_path("%s%s", source->second_path.text, files[i].name).text, "", "1"))
			reasons |= files[i].reason;
	sensors_set(sensors, SENSOR_GPU_THROTTLE, is_throttled && !reasons ? THROTTLE_OTHER : reasons);
	return 0;
}

static void offer_throttle(struct sources *sources, const char *folder, const char *status, const char *reasons)
{
	struct source source = {
		.gives = SENSOR_BIT(SENSOR_GPU_THROTTLE),
		.read = read_throttle,
		.path = sensor_path("%s/%s", folder, status),
		.second_path = sensor_path("%s/%s", folder, reasons),
		.asks_gpu = true,
	};

	if (*folder)
		sources_offer(sources, source);
}

void i915_offer(struct sources *sources, const char *hwmon)
{
	struct sensor_path card = { 0 };

	sensor_folder_next(sensor_path("%s/drm", sources->gpu.text).text, "card*", &card);
	sources_offer_value(sources, SENSOR_GPU_TEMP, hwmon, "temp1_input", 1e-3);
	sources_offer_energy(sources, SENSOR_GPU_POWER, hwmon, "energy1_input", 0);
	sources_offer_value(sources, SENSOR_GPU_POWER_LIMIT, hwmon, "power1_max", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_CORE_CLOCK, card.text, "gt_act_freq_mhz", 1);
	offer_throttle(sources, card.text, "gt/gt0/throttle_reason_status", "gt/gt0/throttle_reason_");
}

void xe_offer(struct sources *sources, const char *hwmon)
{
	struct sensor_path tile = sensor_path("%s/tile0", sources->gpu.text), gt = { 0 };

	/* Finds the GT that has the render engine. The other GT is for video. */
	while (sensor_folder_next(tile.text, "gt*", &gt))
		if (sensor_file_exists(gt.text, "engines/rcs"))
			break;
	sources_offer_value(sources, SENSOR_GPU_TEMP, hwmon, "temp2_input", 1e-3);
	sources_offer_value(sources, SENSOR_GPU_MEM_TEMP, hwmon, "temp3_input", 1e-3);
	sources_offer_energy(sources, SENSOR_GPU_POWER, hwmon, "energy2_input", 0);
	sources_offer_energy(sources, SENSOR_GPU_POWER, hwmon, "energy1_input", 0);
	sources_offer_value(sources, SENSOR_GPU_POWER_LIMIT, hwmon, "power2_max", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_POWER_LIMIT, hwmon, "power1_max", 1e-6);
	sources_offer_value(sources, SENSOR_GPU_CORE_CLOCK, gt.text, "freq0/act_freq", 1);
	offer_throttle(sources, gt.text, "freq0/throttle/status", "freq0/throttle/reason_");
}
