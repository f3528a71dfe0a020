#include "overlay/readings.h"

#include <string.h>

#include "base/text.h"

#define NO_SENSOR SENSOR_COUNT
/* clang-format off */
#define ALONE(sensor) { sensor, NO_SENSOR, NO_SENSOR, NO_SENSOR }
/* clang-format on */

/* The wide rows make a table, so a load, a temperature, a power and a clock each keep their place in it. */
static const struct {
	const char *label;
	enum sensor sensors[READING_FIELDS_MAX];
	bool is_wide;
} rows[ROW_COUNT] = {
	[ROW_GPU] = { "GPU", { SENSOR_GPU_LOAD, SENSOR_GPU_TEMP, SENSOR_GPU_POWER, SENSOR_GPU_CORE_CLOCK }, true },
	[ROW_JUNCTION] = { "Junction", ALONE(SENSOR_GPU_JUNCTION_TEMP), false },
	[ROW_POWER_LIMIT] = { "Power cap", ALONE(SENSOR_GPU_POWER_LIMIT), false },
	[ROW_THROTTLE] = { "GPU throttling", ALONE(SENSOR_GPU_THROTTLE), true },
	[ROW_VRAM] = { "VRAM", ALONE(SENSOR_GPU_VRAM_USED), false },
	[ROW_VRAM_CLOCK] = { "VRAM", ALONE(SENSOR_GPU_MEM_CLOCK), false },
	[ROW_VRAM_TEMP] = { "VRAM", ALONE(SENSOR_GPU_MEM_TEMP), false },
	[ROW_CPU] = { "CPU", { SENSOR_CPU_LOAD, SENSOR_CPU_TEMP, SENSOR_CPU_POWER, SENSOR_CPU_CLOCK }, true },
	[ROW_CORE] = { "Busiest core", ALONE(SENSOR_CPU_BUSIEST), false },
	[ROW_RAM] = { "RAM", ALONE(SENSOR_RAM_USED), false },
	[ROW_SWAP] = { "Swap", ALONE(SENSOR_SWAP_USED), false },
	[ROW_BATTERY] = { "Battery", { SENSOR_BATTERY, NO_SENSOR, SENSOR_BATTERY_POWER, NO_SENSOR }, true },
	[ROW_LIMIT] = { "Limit", ALONE(NO_SENSOR), false },
	[ROW_DISPLAY] = { "To display", ALONE(NO_SENSOR), false },
	[ROW_UNSHOWN] = { "Unshown", ALONE(NO_SENSOR), false },
	[ROW_AB] = { "A/B side", ALONE(NO_SENSOR), false },
};

static enum sensor sensor_at(enum hud_row row, int field, bool is_line)
{
	bool is_left_out = !rows[row].label || (is_line && field == READING_FIELDS_MAX - 1);

	return is_left_out ? NO_SENSOR : rows[row].sensors[field];
}

uint32_t readings_sensors(enum hud_row row, bool is_line)
{
	uint32_t sensors = row == ROW_VRAM ? SENSOR_BIT(SENSOR_GPU_VRAM_TOTAL) : 0;

	for (int i = 0; i < READING_FIELDS_MAX; i++)
		sensors |= SENSOR_BIT(sensor_at(row, i, is_line));
	return sensors & SENSORS_ALL;
}

static struct field word_field(const char *word, const char *widest, const char *unit, bool is_new)
{
	struct field field = { .figure.unit = unit, .widest = widest, .widest_unit = unit, .is_new = is_new };

	TEXT_COPY_PLAIN(field.figure.number, word);
	return field;
}

/* With one decimal while the pattern has room for it. */
static struct field number_field(double value, const char *widest, const char *unit, bool wants_decimal)
{
	double most = pow(10, (double)strlen(widest)) - 1;
	struct field field = word_field(FIGURE_DASH, widest, unit, isfinite(value) && value >= 0);
	struct text text = TEXT_ON(field.figure.number);

	if (field.is_new)
		text_format(&text, "%.*f", wants_decimal && value < (most + 1) / 100 - 0.05, fmin(fabs(value), most));
	else
		text_add(&text, FIGURE_DASH);
	return field;
}

static struct field vram_field(const struct sensors *sensors)
{
	struct field used = number_field(sensors_get(sensors, SENSOR_GPU_VRAM_USED), "000", "GiB", true);
	struct field total = number_field(sensors_get(sensors, SENSOR_GPU_VRAM_TOTAL), "000", "GiB", true);
	struct field pair = { .figure.unit = "GiB", .widest = "000 / 000", .widest_unit = "GiB", .is_new = used.is_new };
	struct text text = TEXT_ON(pair.figure.number);

	text_add(&text, used.figure.number);
	if (used.is_new && total.is_new)
		text_format(&text, " / %s", total.figure.number);
	return pair;
}

static struct field sensor_field(const struct sensors *sensors, enum sensor sensor)
{
	double value = sensors_get(sensors, sensor);
	const char *unit = sensor_kinds[sensor].unit;

	switch (sensor) {
	case SENSOR_GPU_THROTTLE:
		return word_field(value >= 0 ? throttle_name((unsigned)fmin(value, UINT8_MAX)) : FIGURE_DASH,
		                  throttle_name(THROTTLE_POWER | THROTTLE_CURRENT | THROTTLE_HEAT), "", value > 0);
	case SENSOR_GPU_VRAM_USED:
		return vram_field(sensors);
	case SENSOR_GPU_MEM_CLOCK:
		return number_field(value, "00000", unit, false);
	case SENSOR_GPU_CORE_CLOCK:
	case SENSOR_CPU_CLOCK:
		return number_field(value, "0000", unit, false);
	case SENSOR_RAM_USED:
	case SENSOR_SWAP_USED:
		return number_field(value, "0000", unit, true);
	default:
		return number_field(value, "000", unit, sensor_kinds[sensor].decimals > 0);
	}
}

static struct field limit_field(double fps)
{
	struct field none = { .figure = { "off", "" }, .widest = "0000", .widest_unit = "fps" };

	return fps > 0 ? number_field(fps, none.widest, none.widest_unit, fps != floor(fps)) : none;
}

struct reading_row readings_row(enum hud_row row, const struct live_view *view, bool is_line)
{
	struct reading_row reading = { .label = rows[row].label, .is_wide = rows[row].is_wide };

	for (int i = 0; i < READING_FIELDS_MAX; i++)
		if (sensor_at(row, i, is_line) != NO_SENSOR)
			reading.fields[i] = sensor_field(&view->sensors, sensor_at(row, i, is_line));
	if (row == ROW_LIMIT)
		reading.fields[0] = limit_field(view->fps_limit);
	else if (row == ROW_DISPLAY)
		reading.fields[0] = number_field(view->display_ms, "0000", "ms", true);
	else if (row == ROW_UNSHOWN)
		reading.fields[0] = number_field(100 * view->unshown_share, "000", "%", view->unshown_share > 0);
	else if (row == ROW_AB)
		reading.fields[0] =
			word_field(view->ab_side ? (char[]){ view->ab_side, 0 } : FIGURE_DASH, "W", "", view->ab_side);
	return reading;
}
