#include "overlay/rows.h"

#include "core/sensors.h"

#define OF(name) SENSOR_BIT(SENSOR_##name)

static const uint32_t sensors_of[ROW_COUNT] = {
	[ROW_GPU] = OF(GPU_LOAD) | OF(GPU_TEMP) | OF(GPU_POWER) | OF(GPU_CORE_CLOCK),
	[ROW_JUNCTION] = OF(GPU_JUNCTION_TEMP),
	[ROW_POWER_LIMIT] = OF(GPU_POWER_LIMIT),
	[ROW_THROTTLE] = OF(GPU_THROTTLE),
	[ROW_VRAM] = OF(GPU_VRAM_USED) | OF(GPU_VRAM_TOTAL),
	[ROW_VRAM_CLOCK] = OF(GPU_MEM_CLOCK),
	[ROW_VRAM_TEMP] = OF(GPU_MEM_TEMP),
	[ROW_CPU] = OF(CPU_LOAD) | OF(CPU_TEMP) | OF(CPU_POWER) | OF(CPU_CLOCK),
	[ROW_CORE] = OF(CPU_BUSIEST),
	[ROW_RAM] = OF(RAM_USED),
	[ROW_SWAP] = OF(SWAP_USED),
	[ROW_BATTERY] = OF(BATTERY) | OF(BATTERY_POWER),
};

struct row_list rows_shown(const struct config *config)
{
	if (config->mode == MODE_OFF)
		return (struct row_list){ 0 };
	if (config->mode == MODE_FPS)
		return hud_rows_list(&config->rows);
	return config->full_rows.count ? hud_rows_list(&config->full_rows) : hud_rows_full();
}

uint32_t rows_sensors(const struct config *config)
{
	struct row_list list = rows_shown(config);
	uint32_t sensors = 0;

	for (int i = 0; i < list.count; i++)
		sensors |= sensors_of[list.at[i]];
	return list.is_line ? sensors & ~(OF(GPU_CORE_CLOCK) | OF(CPU_CLOCK)) : sensors;
}

bool rows_need_gpu_timing(const struct config *config)
{
	return rows_shown(config).all & (ROW_BIT(ROW_BUSY) | ROW_BIT(ROW_IDLE) | ROW_BIT(ROW_TIME));
}

bool rows_need_counts(const struct config *config)
{
	return rows_shown(config).all & ROW_BIT(ROW_COUNTERS);
}
