/* The sensors of Radeons and AMD's APUs, on made-up trees. */
#include "base/macros.h"
#include "tests/unit/os/sensors_rig.h"

static unsigned char hotspot_c;

static void put_metrics(unsigned char format, unsigned char revision, size_t at, uint64_t value)
{
	unsigned char bytes[264] = { 8, 1, format, revision, [6] = hotspot_c };

	for (size_t i = 0; i < 8; i++)
		bytes[at + i] = (unsigned char)(value >> (8 * i));
	put_bytes(GPU "/gpu_metrics", bytes, sizeof(bytes));
}

TEST(amdgpu_is_read_in_our_units)
{
	put_amdgpu();
	put_metrics(1, 3, 112, 1 | UINT64_C(1) << 32);
	put_client("pos:\t0\ndrm-client-id:\t9\ndrm-memory-vram:\t1048576 KiB\namd-evicted-vram:\t524288 KiB\n"
	           "amd-requested-vram:\t1572864 KiB\n");
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_LOAD, 97);
	assert_reads(SENSOR_GPU_TEMP, 71);
	assert_reads(SENSOR_GPU_JUNCTION_TEMP, 88);
	assert_absent(SENSOR_GPU_MEM_TEMP);
	assert_reads(SENSOR_GPU_POWER, 182.5);
	assert_reads(SENSOR_GPU_POWER_LIMIT, 220);
	assert_reads(SENSOR_GPU_CORE_CLOCK, 2450);
	assert_reads(SENSOR_GPU_MEM_CLOCK, 1250);
	assert_reads(SENSOR_GPU_VRAM_USED, 5);
	assert_reads(SENSOR_GPU_VRAM_TOTAL, 16);
	assert_reads(SENSOR_GPU_VRAM_EVICTED, 0.5);
	assert_reads(SENSOR_GPU_THROTTLE, THROTTLE_POWER | THROTTLE_HEAT);

	put(GPU "/gpu_busy_percent", "65535\n");
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_LOAD);
}

TEST(each_version_of_gpu_metrics_has_its_layout)
{
	const struct gpu_address address = { .has_pci = true, .bus = 3 };

	put_amdgpu();
	put_metrics(2, 3, 42, 4500 | UINT64_C(7250) << 32);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_CPU_POWER, 4.5);
	assert_reads(SENSOR_GPU_POWER, 7.25);

	rig_use_gpu(address);
	put_metrics(3, 0, 232, 10);
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_THROTTLE);
	put_metrics(3, 0, 232, 11);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_THROTTLE, THROTTLE_POWER);

	rig_use_gpu(address);
	put_metrics(1, 3, 112, UINT64_MAX);
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_THROTTLE);

	rig_use_gpu(address);
	put_metrics(1, 9, 112, 1);
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_THROTTLE);
}

TEST(the_hotspots_bit_counts_only_near_the_cards_own_limit)
{
	put_amdgpu();
	hotspot_c = 108;
	put_metrics(1, 3, 112, UINT64_C(1) << 36);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_THROTTLE, 0);

	put(HWMON "/temp2_crit", "110000\n");
	rig_use_gpu((struct gpu_address){ .has_pci = true, .bus = 3 });
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_THROTTLE, THROTTLE_HEAT);
	hotspot_c = 100;
	put_metrics(1, 3, 112, UINT64_C(1) << 36);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_THROTTLE, 0);
}

TEST(an_apu_tells_of_its_gpus_limits_and_not_of_its_cores)
{
	static const struct {
		unsigned char revision, at, bit, reasons;
	} cases[] = {
		{ 1, 108, 1, THROTTLE_POWER },
		{ 1, 108, 4, 0 },
		{ 1, 108, 5, THROTTLE_HEAT },
		{ 1, 108, 7, THROTTLE_CURRENT },
		{ 1, 108, 9, 0 },
		{ 1, 108, 11, 0 },
		{ 2, 120, 21, 0 },
		{ 2, 120, 32, THROTTLE_HEAT },
		{ 2, 120, 33, 0 },
		{ 2, 120, 46, 0 },
		{ 2, 120, 56, THROTTLE_OTHER },
	};

	put_amdgpu();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		put_metrics(2, cases[i].revision, cases[i].at, UINT64_C(1) << cases[i].bit);
		rig_read(SENSORS_ALL);
		assert_reads(SENSOR_GPU_THROTTLE, cases[i].reasons);
	}
}

/* As Linux 6.14 writes it for RADV, whose buffers may be in either place and so never count as evicted. */
#define SPILLED_CLIENT \
	"pos:\t0\ndrm-client-id:\t9\ndrm-resident-gtt:\t300 MiB\ndrm-resident-vram:\t768 MiB\n" \
	"amd-evicted-vram:\t0 KiB\namd-requested-vram:\t1048576 KiB\n"

TEST(what_does_not_fit_in_a_cards_vram_counts_as_evicted)
{
	put_amdgpu();
	put_client(SPILLED_CLIENT);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_VRAM_EVICTED, 0.25);
}

TEST(an_apu_evicts_nothing_and_its_memory_is_more_than_the_carve_out)
{
	put_amdgpu();
	put(HWMON "/in1_input", "850\n");
	put(GPU "/mem_info_vram_used", "1073741824\n");
	put(GPU "/mem_info_vram_total", "1073741824\n");
	put(GPU "/mem_info_gtt_used", "2147483648\n");
	put(GPU "/mem_info_gtt_total", "8589934592\n");
	put_client(SPILLED_CLIENT);
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_VRAM_EVICTED);
	assert_reads(SENSOR_GPU_VRAM_USED, 3);
	assert_reads(SENSOR_GPU_VRAM_TOTAL, 9);
}

TEST(the_power_of_a_radeon_that_stalls_to_measure_it_is_not_read)
{
	put_amdgpu();
	put(GPU "/device", "0x6939\n");
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_GPU_POWER);
	assert_reads(SENSOR_GPU_TEMP, 71);

	put(GPU "/device", "0x67df\n");
	rig_use_gpu((struct gpu_address){ .has_pci = true, .bus = 3 });
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_GPU_POWER, 182.5);
}

TEST(a_rail_that_cores_and_graphics_share_is_taken_for_neither)
{
	/* From offset 42: the CPU's, the SoC's and the graphics' power, and the first core's. */
	const uint64_t as_cpu = UINT64_C(0xFFFF00000000) | 20000, as_graphics = UINT64_C(20000) << 32 | 0xFFFF;

	put_amdgpu();
	put_metrics(2, 1, 42, as_graphics | UINT64_C(6000) << 48);
	rig_read(SENSORS_ALL);
	assert_reads(SENSOR_CPU_POWER, 6);
	assert_reads(SENSOR_GPU_POWER, 182.5);

	rig_use_gpu((struct gpu_address){ .has_pci = true, .bus = 3 });
	put_metrics(2, 2, 42, as_cpu);
	rig_read(SENSORS_ALL);
	assert_absent(SENSOR_CPU_POWER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(amdgpu_is_read_in_our_units),
		RIG_TEST(each_version_of_gpu_metrics_has_its_layout),
		RIG_TEST(the_hotspots_bit_counts_only_near_the_cards_own_limit),
		RIG_TEST(an_apu_tells_of_its_gpus_limits_and_not_of_its_cores),
		RIG_TEST(what_does_not_fit_in_a_cards_vram_counts_as_evicted),
		RIG_TEST(an_apu_evicts_nothing_and_its_memory_is_more_than_the_carve_out),
		RIG_TEST(the_power_of_a_radeon_that_stalls_to_measure_it_is_not_read),
		RIG_TEST(a_rail_that_cores_and_graphics_share_is_taken_for_neither),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
