/* The processor's temperature, power and clock, from hwmon, RAPL and cpufreq. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "os/sensors/source.h"

/* Returns an empty path if no hwmon has this name. */
static struct sensor_path find_hwmon(const struct sources *sources, const char *name)
{
	struct sensor_path folder = sensor_path("%s/sys/class/hwmon", sources->root), hwmon = { 0 };

	/* A GPU's hwmon is skipped before any of its files is read. */
	while (sensor_folder_next(folder.text, "hwmon*", &hwmon))
		if (!sensor_file_exists(hwmon.text, "device/drm") && sensor_file_says(hwmon.text, "name", name))
			break;
	return hwmon;
}

/* Returns the file name of the input with this label, or a name that no file has. */
static struct sensor_path find_input(const char *hwmon, const char *label)
{
	struct sensor_path file = { 0 };

	while (sensor_folder_next(hwmon, "*_label", &file))
		if (sensor_file_says(file.text, "", label))
			break;

	const char *name = basename(file.text);

	return sensor_path("%.*s_input", (int)strcspn(name, "_"), name);
}

static void offer_temperature(struct sources *sources)
{
	/* Tctl is for fan control, and lies above Tdie on the chips that have both. */
	static const struct {
		const char *hwmon, *label;
	} inputs[] = {
		{ "k10temp", "Tdie" },  { "k10temp", "Tctl" },          { "zenpower", "Tdie" },
		{ "zenpower", "Tctl" }, { "coretemp", "Package id 0" },
	};

	for (size_t i = 0; i < COUNT_OF(inputs) && !(sources->given & SENSOR_BIT(SENSOR_CPU_TEMP)); i++) {
		struct sensor_path hwmon = find_hwmon(sources, inputs[i].hwmon);

		sources_offer_value(sources, SENSOR_CPU_TEMP, hwmon.text, find_input(hwmon.text, inputs[i].label).text, 1e-3);
	}
}

static void offer_rapl(struct sources *sources)
{
	struct sensor_path folder = sensor_path("%s/sys/class/powercap", sources->root), zone = { 0 };

	while (sensor_folder_next(folder.text, "intel-rapl:*", &zone)) {
		int64_t range;

		if (sensor_file_says(zone.text, "name", "package-0"))
			sources_offer_energy(sources, SENSOR_CPU_POWER, zone.text, "energy_uj",
			                     sensor_file_number(zone.text, "max_energy_range_uj", &range) == 0 ? range : 0);
	}
}

static int read_zenpower(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	int64_t core_uw, soc_uw;
	int error = sensor_file_number(source->path.text, "", &core_uw);

	if (!error)
		error = sensor_file_number(source->second_path.text, "", &soc_uw);
	if (!error)
		sensors_set(sensors, SENSOR_CPU_POWER, ((double)core_uw + (double)soc_uw) * 1e-6);
	return error;
}

static void offer_zenpower(struct sources *sources)
{
	struct sensor_path hwmon = find_hwmon(sources, "zenpower");
	struct source source = {
		.gives = SENSOR_BIT(SENSOR_CPU_POWER),
		.read = read_zenpower,
		.path = sensor_path("%s/%s", hwmon.text, find_input(hwmon.text, "SVI2_P_Core").text),
		.second_path = sensor_path("%s/%s", hwmon.text, find_input(hwmon.text, "SVI2_P_SoC").text),
	};

	if (hwmon.text[0])
		sources_offer(sources, source);
}

static int read_clock(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	DIR *listing = opendir(source->path.text);
	int64_t fastest_khz = 0;

	if (!listing)
		return errno;
	for (const struct dirent *each; (each = readdir(listing));) {
		int64_t khz;

		if (fnmatch("cpu[0-9]*", each->d_name, 0) == 0 &&
		    sensor_file_number(source->path.text, sensor_path("%s/cpufreq/scaling_cur_freq", each->d_name).text,
		                       &khz) == 0)
			fastest_khz = MAX(fastest_khz, khz);
	}
	closedir(listing);
	if (!fastest_khz)
		return ENODATA;
	sensors_set(sensors, SENSOR_CPU_CLOCK, (double)fastest_khz * 1e-3);
	return 0;
}

void cpu_chip_offer(struct sources *sources)
{
	struct sensor_path zenergy = find_hwmon(sources, "zenergy");
	struct source clock = {
		.gives = SENSOR_BIT(SENSOR_CPU_CLOCK),
		.read = read_clock,
		.path = sensor_path("%s/sys/devices/system/cpu", sources->root),
	};

	offer_temperature(sources);
	offer_rapl(sources);
	sources_offer_energy(sources, SENSOR_CPU_POWER, zenergy.text, find_input(zenergy.text, "Esocket0").text, 0);
	offer_zenpower(sources);
	if (sensor_file_exists(clock.path.text, "cpu0/cpufreq"))
		sources_offer(sources, clock);
}
