/* The reader of sensors, on made-up trees and a stub of NVML. */
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/macros.h"
#include "tests/nvml/stub.h"
#include "tests/unit/os/sensors_rig.h"

#define RAPL "sys/class/powercap/intel-rapl:0"
#define BATTERY "sys/class/power_supply/BAT1"
#define OTHER_GPU "sys/bus/pci/devices/0000:01:00.0"

TEST(a_bare_machine_has_no_sensor)
{
	rig_read(SENSORS_ALL);
	rig_read(SENSORS_ALL);
	assert_int_equal(reading.sensors.present, 0);
	assert_string_equal(problem, "");
}

TEST(a_rate_is_of_the_time_between_its_own_reads)
{
	put_link(GPU "/driver", "i915");
	put("proc/meminfo", "MemTotal: 2 kB\nMemAvailable: 1 kB\n");
	put(HWMON "/energy1_input", "1000000\n");
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-engine-render:\t0 ns\n");
	/* The search of the descriptors comes after the first read of the energy, and before that of the load. */
	rig_make_slow("proc/self/fd");
	rig_read(SENSORS_ALL);
	put(HWMON "/energy1_input", "91000000\n");
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-engine-render:\t1200000000 ns\n");
	rig_make_slow("proc/meminfo");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_POWER, 30);
	assert_reads(SENSOR_GPU_LOAD, 60);
}

TEST(i915_gives_rates_from_the_second_read)
{
	put_link(GPU "/driver", "i915");
	put(HWMON "/energy1_input", "1000000\n");
	put(HWMON "/power1_max", "0\n");
	put(GPU "/drm/card1/gt_act_freq_mhz", "1300\n");
	put(GPU "/drm/card1/gt/gt0/throttle_reason_status", "1\n");
	put(GPU "/drm/card1/gt/gt0/throttle_reason_pl1", "0\n");
	put(GPU "/drm/card1/gt/gt0/throttle_reason_pl4", "1\n");
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-engine-render:\t100000000 ns\ndrm-total-local0:\t512 MiB\n");
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_LOAD);
	assert_absent(SENSOR_GPU_POWER);
	put(HWMON "/energy1_input", "36000000\n");
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-engine-render:\t500000000 ns\ndrm-total-local0:\t512 MiB\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_LOAD, 40);
	assert_reads(SENSOR_GPU_POWER, 35);
	assert_reads(SENSOR_GPU_VRAM_USED, 0.5);
	assert_reads(SENSOR_GPU_CORE_CLOCK, 1300);
	assert_reads(SENSOR_GPU_THROTTLE, THROTTLE_CURRENT);
	assert_absent(SENSOR_GPU_POWER_LIMIT);
	assert_absent(SENSOR_GPU_TEMP);
}

TEST(xe_is_read_at_the_part_that_draws)
{
	put_link(GPU "/driver", "xe");
	put(HWMON "/temp2_input", "58000\n");
	put(GPU "/tile0/gt0/freq0/act_freq", "400\n");
	put(GPU "/tile0/gt1/engines/rcs/name", "");
	put(GPU "/tile0/gt1/freq0/act_freq", "2850\n");
	put(GPU "/tile0/gt1/freq0/throttle/status", "1\n");
	put(GPU "/tile0/gt1/freq0/throttle/reason_thermal", "1\n");
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-cycles-rcs:\t100\ndrm-total-cycles-rcs:\t1000\n");
	rig_read(SENSORS_ALL);
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-cycles-rcs:\t850\ndrm-total-cycles-rcs:\t2000\n"
	           "drm-resident-vram0:\t2147483648\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_LOAD, 75);
	assert_reads(SENSOR_GPU_TEMP, 58);
	assert_reads(SENSOR_GPU_CORE_CLOCK, 2850);
	assert_reads(SENSOR_GPU_VRAM_USED, 2);
	assert_reads(SENSOR_GPU_THROTTLE, THROTTLE_HEAT);
}

TEST(any_drm_driver_is_found_by_its_node_and_read_through_fdinfo)
{
	rig_use_gpu((struct gpu_address){ .has_node = true, .major = 226, .minor = 129 });
	put_link("sys/dev/char/226:129/device", "../../../../" GPU);
	put_link(GPU "/driver", "msm");
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-engine-gpu:\t0 ns\ndrm-engine-capacity-gpu:\t2\n");
	rig_read(SENSORS_ALL);
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-engine-gpu:\t1200000000 ns\ndrm-engine-capacity-gpu:\t2\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_LOAD, 60);
	assert_absent(SENSOR_GPU_VRAM_USED);
}

static bool was_opened(int watch)
{
	char events[4096];

	return read(watch, events, sizeof(events)) > 0;
}

TEST(only_what_is_wanted_of_a_gpu_that_is_awake_is_touched)
{
	int other = inotify_init1(IN_NONBLOCK), own = inotify_init1(IN_NONBLOCK), power = inotify_init1(IN_NONBLOCK);

	put_amdgpu();
	put(OTHER_GPU "/hwmon/hwmon0/name", "amdgpu\n");
	put(OTHER_GPU "/drm/card0/dev", "226:0\n");
	put_link(OTHER_GPU "/hwmon/hwmon0/device", "../..");
	put_link("sys/class/hwmon/hwmon0", "../../../" OTHER_GPU "/hwmon/hwmon0");
	put(GPU "/power/runtime_status", "suspended\n");
	assert_true(inotify_add_watch(other, OTHER_GPU "/hwmon/hwmon0", IN_OPEN) >= 0);
	assert_true(inotify_add_watch(own, HWMON, IN_OPEN) >= 0);
	assert_true(inotify_add_watch(power, HWMON "/power1_input", IN_ACCESS) >= 0);

	rig_read(SENSORS_ALL);
	assert_int_equal(reading.sensors.present, 0);
	put(GPU "/power/runtime_status", "active\n");
	rig_read(SENSOR_BIT(SENSOR_RAM_USED));
	assert_false(was_opened(own));

	rig_read(SENSOR_BIT(SENSOR_GPU_TEMP));
	assert_int_equal(reading.sensors.present, SENSOR_BIT(SENSOR_GPU_TEMP));
	assert_true(was_opened(own));
	assert_false(was_opened(power));
	rig_read(SENSORS_ALL);
	assert_true(was_opened(power));
	assert_false(was_opened(other));
	close(other);
	close(own);
	close(power);
}

TEST(a_value_outlasts_a_short_failure_and_is_then_absent)
{
	put("sys/class/hwmon/hwmon2/name", "coretemp\n");
	put("sys/class/hwmon/hwmon2/temp1_label", "Package id 0\n");
	put("sys/class/hwmon/hwmon2/temp1_input", "55000\n");
	rig_read(SENSORS_ALL);
	put("sys/class/hwmon/hwmon2/temp1_input", "N/A\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_CPU_TEMP, 55);
	assert_int_equal(reading.fresh, 0);
	for (int i = 0; i < 3; i++)
		rig_read(SENSORS_ALL);
	assert_absent(SENSOR_CPU_TEMP);
}

TEST(nvml_gives_what_the_card_supports)
{
	put_link(GPU "/driver", "nvidia");
	nvml_stub.reasons = 0x1 | 0x4;
	rig_read(SENSORS_ALL & ~SENSORS_OF_GPU);
	assert_int_equal(nvml_stub.starts, 0);
	rig_read(SENSORS_ALL & ~SENSOR_BIT(SENSOR_GPU_THROTTLE));
	assert_int_equal(nvml_stub.reason_calls, 0);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_LOAD, 88);
	assert_reads(SENSOR_GPU_TEMP, 66);
	assert_reads(SENSOR_GPU_POWER, 215.5);
	assert_reads(SENSOR_GPU_CORE_CLOCK, 1905);
	assert_reads(SENSOR_GPU_VRAM_USED, 3);
	assert_reads(SENSOR_GPU_VRAM_TOTAL, 8);
	assert_reads(SENSOR_GPU_THROTTLE, THROTTLE_POWER);
	assert_absent(SENSOR_GPU_MEM_CLOCK);
	assert_absent(SENSOR_GPU_POWER_LIMIT);
	assert_int_equal(nvml_stub.memory_clock_calls, 1);

	rig_use_gpu((struct gpu_address){ .has_pci = true, .bus = 3 });
	assert_int_equal(nvml_stub.starts, 1);
	assert_int_equal(nvml_stub.stops, 1);
	nvml_stub.temperature_result = 15;
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_TEMP);
}

TEST(nvml_that_does_not_start_is_reported_once)
{
	put_link(GPU "/driver", "nvidia");
	nvml_stub.refuses_to_start = true;
	rig_read(SENSORS_ALL);
	assert_non_null(strstr(problem, "libnvidia-ml.so.1"));
	rig_read(SENSORS_ALL);
	assert_string_equal(problem, "");
	assert_int_equal(reading.sensors.present, 0);
	assert_int_equal(nvml_stub.starts, 1);
}

TEST(a_slow_read_is_backed_off_and_reported_once)
{
	const uint32_t power = SENSOR_BIT(SENSOR_GPU_POWER);

	put_link(GPU "/driver", "nvidia");
	nvml_stub.power_delay_us = 10000;
	rig_read(power);
	assert_string_equal(problem, "");
	rig_read(power);
	assert_non_null(strstr(problem, "reading nvmlDeviceGetPowerUsage took"));
	for (int i = 0; i < 9; i++) {
		rig_read(power | SENSOR_BIT(SENSOR_GPU_LOAD));
		assert_false(reading.fresh & power);
	}
	assert_int_equal(nvml_stub.power_calls, 2);
	assert_reads(SENSOR_GPU_POWER, 215.5);
	assert_reads(SENSOR_GPU_LOAD, 88);

	nvml_stub.power_delay_us = 0;
	for (int i = 0; i < 70; i++) {
		rig_read(power);
		assert_string_equal(problem, "");
	}
	assert_true(nvml_stub.power_calls >= 20);
}

TEST(the_processor_is_read_across_gaps_and_wraps)
{
	put("proc/stat", "cpu  0 0 0 0 0 0 0\ncpu0 100 0 0 100 0 0 0\ncpu4 100 0 0 100 0 0 0\nintr 5\n");
	put("sys/class/hwmon/hwmon3/name", "k10temp\n");
	put("sys/class/hwmon/hwmon3/temp1_label", "Tctl\n");
	put("sys/class/hwmon/hwmon3/temp1_input", "82000\n");
	put("sys/class/hwmon/hwmon3/temp2_label", "Tdie\n");
	put("sys/class/hwmon/hwmon3/temp2_input", "62000\n");
	put(RAPL "/name", "package-0\n");
	put(RAPL "/max_energy_range_uj", "100000000\n");
	put(RAPL "/energy_uj", "90000000\n");
	put("sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "2200000\n");
	put("sys/devices/system/cpu/cpu4/cpufreq/scaling_cur_freq", "4650000\n");
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_CPU_LOAD);
	assert_absent(SENSOR_CPU_POWER);
	put("proc/stat", "cpu  0 0 0 0 0 0 0\ncpu0 110 0 0 150 40 0 0\ncpu4 160 0 30 110 0 0 0\ncpu5 900 0 0 1 0 0 0\n");
	put(RAPL "/energy_uj", "35000000\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_CPU_LOAD, 50);
	assert_reads(SENSOR_CPU_BUSIEST, 90);
	assert_reads(SENSOR_CPU_TEMP, 62);
	assert_reads(SENSOR_CPU_POWER, 45);
	assert_reads(SENSOR_CPU_CLOCK, 4650);
}

TEST(zenpower_and_zenergy_give_the_power_without_rapl)
{
	put("sys/class/hwmon/hwmon1/name", "zenpower\n");
	put("sys/class/hwmon/hwmon1/power1_label", "SVI2_P_Core\n");
	put("sys/class/hwmon/hwmon1/power1_input", "30000000\n");
	put("sys/class/hwmon/hwmon1/power2_label", "SVI2_P_SoC\n");
	put("sys/class/hwmon/hwmon1/power2_input", "8000000\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_CPU_POWER, 38);

	rig_use_gpu((struct gpu_address){ 0 });
	put("sys/class/hwmon/hwmon2/name", "zenergy\n");
	put("sys/class/hwmon/hwmon2/energy9_label", "Esocket0\n");
	put("sys/class/hwmon/hwmon2/energy9_input", "1000000\n");
	rig_read(SENSORS_ALL);
	put("sys/class/hwmon/hwmon2/energy9_input", "53000000\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_CPU_POWER, 52);
}

TEST(memory_and_the_machines_own_battery_are_read)
{
	put("proc/meminfo",
	    "MemTotal: 16777216 kB\nMemAvailable: 4194304 kB\nSwapTotal: 2097152 kB\nSwapFree: 2097152 kB\n");
	put("proc/self/statm", "900000 262144 5 1 0 9 0\n");
	put("sys/class/power_supply/AMouse/type", "Battery\n");
	put("sys/class/power_supply/AMouse/scope", "Device\n");
	put("sys/class/power_supply/AMouse/capacity", "5\n");
	put(BATTERY "/type", "Battery\n");
	put(BATTERY "/capacity", "76\n");
	put(BATTERY "/status", "Discharging\n");
	put(BATTERY "/current_now", "-2000000\n");
	put(BATTERY "/voltage_now", "7600000\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_RAM_USED, 12);
	assert_reads(SENSOR_SWAP_USED, 0);
	assert_reads(SENSOR_PROCESS_RSS, (double)sysconf(_SC_PAGESIZE) / 4096);
	assert_reads(SENSOR_BATTERY, 76);
	assert_reads(SENSOR_BATTERY_POWER, 15.2);

	put(BATTERY "/status", "Charging\n");
	put("proc/meminfo", "MemTotal: 16777216 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n");
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_BATTERY_POWER);
	assert_absent(SENSOR_RAM_USED);
	assert_absent(SENSOR_SWAP_USED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(a_bare_machine_has_no_sensor),
		RIG_TEST(a_rate_is_of_the_time_between_its_own_reads),
		RIG_TEST(i915_gives_rates_from_the_second_read),
		RIG_TEST(xe_is_read_at_the_part_that_draws),
		RIG_TEST(any_drm_driver_is_found_by_its_node_and_read_through_fdinfo),
		RIG_TEST(only_what_is_wanted_of_a_gpu_that_is_awake_is_touched),
		RIG_TEST(a_value_outlasts_a_short_failure_and_is_then_absent),
		RIG_TEST(nvml_gives_what_the_card_supports),
		RIG_TEST(nvml_that_does_not_start_is_reported_once),
		RIG_TEST(a_slow_read_is_backed_off_and_reported_once),
		RIG_TEST(the_processor_is_read_across_gaps_and_wraps),
		RIG_TEST(zenpower_and_zenergy_give_the_power_without_rapl),
		RIG_TEST(memory_and_the_machines_own_battery_are_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
