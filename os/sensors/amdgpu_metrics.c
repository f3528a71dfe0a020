/* Sensors that only amdgpu's binary gpu_metrics file has: throttling, and the split of an APU's power between its CPU
 * and GPU. The offsets come from the kernel's kgd_pp_interface.h. */
#include <errno.h>
#include <stdlib.h>

#include "os/sensors/source.h"

#define HEADER_BYTES 4
#define BIT(number) (UINT64_C(1) << (number))
/* RDNA 3 and 4 set this bit at any temperature, so it counts only within HOTSPOT_MARGIN_C of the card's limit. */
#define HOTSPOT_BIT BIT(36)
#define HOTSPOT_MARGIN_C 3
#define CORES 8

/* The reason for each of format 3's counters: PROCHOT, three power limits, and core, graphics and SoC heat. */
static const unsigned residency_reasons[] = { THROTTLE_HEAT, THROTTLE_POWER, THROTTLE_POWER, THROTTLE_POWER, 0,
	                                          THROTTLE_HEAT, THROTTLE_HEAT };

/* The bits of a throttling mask. `of_cores` are about an APU's CPU cores, and are ignored. */
struct mask {
	size_t bytes;
	uint64_t power, current, heat, of_cores;
};

/* The kernel's own numbering, from amdgpu_smu.h. */
static const struct mask common_mask = { 8, 0xFF, 0xFF0000, UINT64_C(0xFFFF00000000), BIT(21) | BIT(33) | BIT(46) };
/* The firmware's numbering, on Rembrandt, Phoenix and other APUs with version 2.1. */
static const struct mask apu_mask = { 4, 0xF, BIT(7) | BIT(8) | BIT(12), BIT(5) | BIT(6) | BIT(10),
	                                  BIT(4) | BIT(9) | BIT(11) };

/* An offset of 0 is a field that the version lacks. */
static const struct layout {
	unsigned format, first_revision, last_revision;
	size_t least_bytes;
	const struct mask *mask;
	size_t mask_at, residencies_at, hotspot_at;
	size_t cpu_power_at, gpu_power_at, core_powers_at, power_bytes;
} layouts[] = {
	{ 1, 3, 3, 120, &common_mask, .mask_at = 112, .hotspot_at = 6 },
	{ 2, 1, 1, 120, &apu_mask, .mask_at = 108, .cpu_power_at = 42, .gpu_power_at = 46, .core_powers_at = 48,
	  .power_bytes = 2 },
	{ 2, 2, 4, 128, &common_mask, .mask_at = 120, .cpu_power_at = 42, .gpu_power_at = 46, .core_powers_at = 48,
	  .power_bytes = 2 },
	{ 3, 0, 0, 260, .residencies_at = 228, .cpu_power_at = 132, .gpu_power_at = 124, .power_bytes = 4 },
};

struct metrics {
	const struct layout *layout;
	unsigned char bytes[512];
	int64_t hotspot_limit_c; /* 0 if it is not known. */
	uint64_t residencies[COUNT_OF(residency_reasons)];
};

/* Returns false if this version lacks the field, or if the firmware left it as all ones. */
static bool get_field(const struct metrics *metrics, size_t at, size_t bytes, uint64_t *value)
{
	bool is_filled = false;

	*value = 0;
	for (size_t i = 0; at && i < bytes; i++) {
		*value |= (uint64_t)metrics->bytes[at + i] << (8 * i);
		is_filled |= metrics->bytes[at + i] != 0xFF;
	}
	return is_filled;
}

static int load(struct metrics *metrics, const char *path)
{
	const unsigned char *bytes = metrics->bytes;
	size_t length = 0;
	int error = sensor_file_read(path, "", (char *)metrics->bytes, sizeof(metrics->bytes), &length);

	if (error)
		return error;
	for (size_t i = 0; i < COUNT_OF(layouts) && length >= HEADER_BYTES; i++) {
		metrics->layout = &layouts[i];
		if (bytes[2] == layouts[i].format && bytes[3] >= layouts[i].first_revision &&
		    bytes[3] <= layouts[i].last_revision && length >= layouts[i].least_bytes)
			return 0;
	}
	return EBADMSG;
}

static double power_w(const struct metrics *metrics, size_t at)
{
	uint64_t milliwatts;

	return get_field(metrics, at, metrics->layout->power_bytes, &milliwatts) ? (double)milliwatts * 1e-3 : NAN;
}

/* Where cores and graphics share one rail, the kernel reports the rail's whole power in one of the two fields and
 * leaves the other unfilled. That figure is neither the CPU's nor the GPU's, so only the per-core figures are used. */
static void split_power(const struct metrics *metrics, struct sensors *sensors)
{
	const struct layout *layout = metrics->layout;
	double cpu_w = power_w(metrics, layout->cpu_power_at), gpu_w = power_w(metrics, layout->gpu_power_at);

	if (layout->core_powers_at && (isnan(cpu_w) || isnan(gpu_w))) {
		double cores_w = 0;

		for (size_t i = 0; i < CORES; i++)
			cores_w += fmax(power_w(metrics, layout->core_powers_at + i * layout->power_bytes), 0);
		cpu_w = cores_w > 0 ? cores_w : NAN;
		gpu_w = NAN;
	}
	sensors_set(sensors, SENSOR_CPU_POWER, cpu_w);
	sensors_set(sensors, SENSOR_GPU_POWER, gpu_w);
}

static bool hotspot_is_at_limit(const struct metrics *metrics)
{
	uint64_t hotspot_c;

	return metrics->hotspot_limit_c > 0 && get_field(metrics, metrics->layout->hotspot_at, 2, &hotspot_c) &&
	       (int64_t)hotspot_c >= metrics->hotspot_limit_c - HOTSPOT_MARGIN_C;
}

static double reasons_in_mask(const struct metrics *metrics)
{
	const struct mask *mask = metrics->layout->mask;
	uint64_t bits;

	if (!get_field(metrics, metrics->layout->mask_at, mask->bytes, &bits))
		return NAN;
	bits &= ~(mask->of_cores | (hotspot_is_at_limit(metrics) ? 0 : HOTSPOT_BIT));
	return ((bits & mask->power) ? THROTTLE_POWER : 0) | ((bits & mask->current) ? THROTTLE_CURRENT : 0) |
	       ((bits & mask->heat) ? THROTTLE_HEAT : 0) |
	       ((bits & ~(mask->power | mask->current | mask->heat)) ? THROTTLE_OTHER : 0);
}

static unsigned reasons_that_grew(struct metrics *metrics)
{
	unsigned reasons = 0;

	for (size_t i = 0; i < COUNT_OF(residency_reasons); i++) {
		uint64_t count;

		if (get_field(metrics, metrics->layout->residencies_at + 4 * i, 4, &count) && count > metrics->residencies[i])
			reasons |= residency_reasons[i];
		metrics->residencies[i] = count;
	}
	return reasons;
}

static int read_metrics(struct source *source, int64_t since_ns, struct sensors *sensors)
{
	struct metrics *metrics = source->state;
	int error = load(metrics, source->path.text);

	if (error)
		return error;

	double reasons = metrics->layout->residencies_at ? reasons_that_grew(metrics) : reasons_in_mask(metrics);
	bool is_baseline = metrics->layout->residencies_at && !since_ns;

	sensors_set(sensors, SENSOR_GPU_THROTTLE, is_baseline ? NAN : reasons);
	split_power(metrics, sensors);
	return is_baseline ? EAGAIN : 0;
}

void amdgpu_metrics_offer(struct sources *sources, const char *hwmon)
{
	struct metrics *metrics = calloc(1, sizeof(*metrics));
	int64_t limit_millidegrees;
	struct sensors filled = { 0 };
	struct source source = {
		.read = read_metrics,
		.path = sensor_path("%s/gpu_metrics", sources->gpu.text),
		.asks_gpu = true,
		.state = metrics,
	};

	if (!metrics)
		return;
	if (sensor_file_number(hwmon, "temp2_crit", &limit_millidegrees) == 0)
		metrics->hotspot_limit_c = limit_millidegrees / 1000;

	int error = read_metrics(&source, 0, &filled);

	/* Throttling may be missing from a first read: counters need two reads, and a waking GPU may refuse one. */
	source.gives = filled.present;
	if (error == EAGAIN || error == EBUSY || error == EPERM)
		source.gives |= SENSOR_BIT(SENSOR_GPU_THROTTLE);
	sources_add(sources, source);
}
