#include "overlay/rows.h"

#include "overlay/readings.h"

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
		sensors |= readings_sensors(list.at[i], list.is_line);
	return sensors;
}

bool rows_need_gpu_timing(const struct config *config)
{
	return rows_shown(config).all & (ROW_BIT(ROW_BUSY) | ROW_BIT(ROW_IDLE) | ROW_BIT(ROW_TIME));
}

bool rows_need_display_timing(const struct config *config)
{
	return rows_shown(config).all & (ROW_BIT(ROW_DISPLAY) | ROW_BIT(ROW_UNSHOWN));
}

bool rows_need_counts(const struct config *config)
{
	return rows_shown(config).all & ROW_BIT(ROW_COUNTERS);
}
