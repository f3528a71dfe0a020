/* The sensors and the processors' topology. An input is pieces of "NAME CONTENT" that fill a made-up machine's files; a
 * piece that names no file has the sensors read. */
#include <math.h>
#include <string.h>

#include "base/log.h"
#include "base/macros.h"
#include "base/units.h"
#include "os/affinity/cpu_affinity.h"
#include "os/sensors/sensor_reader.h"
#include "tests/fuzz/fuzz.h"

#define GPU "sys/bus/pci/devices/0000:03:00.0/"
#define HWMON GPU "hwmon/hwmon1/"
#define CPU "sys/devices/system/cpu/"
#define RAPL "sys/class/powercap/intel-rapl:0/"
#define BATTERY "sys/class/power_supply/BAT0/"
/* With more reads, one that the machine's load made slow would change what the next one does. */
#define READS_MAX 2

static const struct {
	const char *name, *path, *initial;
} files[] = {
	{ "stat", "proc/stat", "" },
	{ "meminfo", "proc/meminfo", "" },
	{ "statm", "proc/self/statm", "" },
	{ "fdinfo", "proc/self/fdinfo/7", "" },
	{ "metrics", GPU "gpu_metrics", "" },
	{ "power", GPU "power/runtime_status", "active" },
	{ "busy", GPU "gpu_busy_percent", "" },
	{ "temp", HWMON "temp1_input", "" },
	{ "cap", HWMON "power1_cap", "" },
	{ "vram", GPU "mem_info_vram_total", "" },
	{ "gpu_energy", HWMON "energy1_input", "" },
	{ "throttle", GPU "drm/card0/gt/gt0/throttle_reason_status", "" },
	{ "energy", RAPL "energy_uj", "" },
	{ "range", RAPL "max_energy_range_uj", "" },
	{ "package", RAPL "name", "package-0" },
	{ "type", BATTERY "type", "Battery" },
	{ "status", BATTERY "status", "Discharging" },
	{ "capacity", BATTERY "capacity", "" },
	{ "full", BATTERY "energy_full", "" },
	{ "drain", BATTERY "power_now", "" },
	{ "clock", CPU "cpu0/cpufreq/scaling_cur_freq", "" },
	{ "siblings0", CPU "cpu0/topology/thread_siblings_list", "" },
	{ "siblings1", CPU "cpu1/topology/thread_siblings_list", "" },
	{ "level0", CPU "cpu0/cache/index0/level", "3" },
	{ "level1", CPU "cpu1/cache/index0/level", "3" },
	{ "size0", CPU "cpu0/cache/index0/size", "" },
	{ "size1", CPU "cpu1/cache/index0/size", "" },
	{ "shared0", CPU "cpu0/cache/index0/shared_cpu_list", "" },
	{ "shared1", CPU "cpu1/cache/index0/shared_cpu_list", "" },
};

static int64_t now_ns;
static bool is_initial[COUNT_OF(files)];

static int64_t clock_ns(void)
{
	return now_ns;
}

static void reset_machine(const char *driver)
{
	if (!now_ns) {
		put_text(GPU "drm/renderD128", "");
		put_link("proc/self/fd/7", "renderD128");
	}
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		if (!is_initial[i])
			put_text(files[i].path, files[i].initial);
		is_initial[i] = true;
	}
	put_link(GPU "driver", strcmp(driver, "i915") == 0 ? "i915" : strcmp(driver, "xe") == 0 ? "xe" : "amdgpu");
	now_ns = NS_PER_S;
}

static bool fill_file(struct input piece)
{
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		size_t length = strlen(files[i].name);

		if (strncmp(piece.bytes, files[i].name, length) == 0 && piece.bytes[length] == ' ') {
			put_file(files[i].path, (struct input){ piece.bytes + length + 1, piece.size - length - 1 });
			is_initial[i] = false;
			return true;
		}
	}
	return false;
}

static void read_sensors(struct sensor_reader *reader)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct sensor_reading reading;

	now_ns += NS_PER_S;
	sensor_reader_read(reader, SENSORS_ALL, clock_ns, &reading, &problem);
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		double value = sensors_get(&reading.sensors, sensor);
		const char *unit = sensor_kinds[sensor].unit;

		CHECK(isnan(value) || (isfinite(value) && (value >= 0 || strcmp(unit, "°C") == 0)));
		CHECK(isnan(value) || value <= 100 || strcmp(unit, "%") != 0);
	}
	check_plain(throttle_name(sensors_throttle(&reading.sensors)));
}

static void choose_processors(void)
{
	static struct topology topology;
	char buffer[LOG_LINE_BYTES];
	struct text account = TEXT_ON(buffer);
	cpu_set_t given = { 0 };

	CPU_SET(0, &given);
	CPU_SET(1, &given);
	topology_read(&topology, ".");

	cpu_set_t chosen = cpu_affinity_choose(&topology, &given, (struct cpu_affinity_options){ true, true }, &account);

	CPU_OR(&given, &given, &chosen);
	CHECK(CPU_COUNT(&chosen) > 0 && CPU_COUNT(&given) == 2);
}

void fuzz_sysfs(struct input input)
{
	struct sensor_activity activity = { 0 };
	struct sensor_reader *reader =
		sensor_reader_create(".", &(struct gpu_address){ .has_pci = true, .bus = 3 }, &activity);

	reset_machine(next_piece(&input).bytes);
	for (int reads = 0; reads < READS_MAX; reads++) {
		while (fill_file(next_piece(&input))) {
		}
		read_sensors(reader);
	}
	sensor_reader_destroy(reader);
	choose_processors();
}
