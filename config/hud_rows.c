#include "config/hud_rows.h"

#include <string.h>

#include "config/word.h"

enum {
	PRESET_BAR = ROW_COUNT,
	PRESET_MANGOHUD,
	PRESET_SENSORS,
	PRESET_FULL,
	NAME_LINE,
	NAME_COUNT,
};

_Static_assert(NAME_COUNT <= sizeof(((struct hud_rows *)0)->names), "there must be room for every name at once");
_Static_assert(ROW_COUNT <= 32, "a set of rows is a uint32_t");

static const char *const names[NAME_COUNT] = {
	[ROW_FPS] = "fps",
	[ROW_GRAPH] = "graph",
	[ROW_BUSY] = "busy",
	[ROW_IDLE] = "idle",
	[ROW_TIME] = "time",
	[ROW_GPU_ZONES] = "gpu_zones",
	[ROW_CPU_ZONES] = "cpu_zones",
	[ROW_WORK] = "work",
	[ROW_COUNTERS] = "counters",
	[ROW_SLOW] = "slow",
	[ROW_STUTTER] = "stutter",
	[ROW_GPU] = "gpu",
	[ROW_JUNCTION] = "junction",
	[ROW_POWER_LIMIT] = "power_limit",
	[ROW_THROTTLE] = "throttle",
	[ROW_VRAM] = "vram",
	[ROW_VRAM_CLOCK] = "vram_clock",
	[ROW_VRAM_TEMP] = "vram_temp",
	[ROW_CPU] = "cpu",
	[ROW_CORE] = "core",
	[ROW_RAM] = "ram",
	[ROW_SWAP] = "swap",
	[ROW_BATTERY] = "battery",
	[ROW_LIMIT] = "limit",
	[ROW_DISPLAY] = "display",
	[ROW_UNSHOWN] = "unshown",
	[ROW_AB] = "ab",
	[PRESET_BAR] = "bar",
	[PRESET_MANGOHUD] = "mangohud",
	[PRESET_SENSORS] = "sensors",
	[PRESET_FULL] = "full",
	[NAME_LINE] = "line",
};

/* What MangoHud and docs/sensors.md call the figures of a row. */
static const struct {
	const char *name;
	enum hud_row row;
} aliases[] = {
	{ "frametime", ROW_FPS },
	{ "frame_timing", ROW_GRAPH },
	{ "gpu_stats", ROW_GPU },
	{ "gpu_temp", ROW_GPU },
	{ "gpu_power", ROW_GPU },
	{ "gpu_core_clock", ROW_GPU },
	{ "gpu_junction_temp", ROW_JUNCTION },
	{ "gpu_power_limit", ROW_POWER_LIMIT },
	{ "throttling_status", ROW_THROTTLE },
	{ "gpu_mem_clock", ROW_VRAM_CLOCK },
	{ "gpu_mem_temp", ROW_VRAM_TEMP },
	{ "cpu_stats", ROW_CPU },
	{ "cpu_temp", ROW_CPU },
	{ "cpu_power", ROW_CPU },
	{ "cpu_mhz", ROW_CPU },
	{ "battery_watt", ROW_BATTERY },
	{ "show_fps_limit", ROW_LIMIT },
	{ "fps_limit", ROW_LIMIT },
	{ "gpu_load", ROW_GPU },
	{ "gpu_throttle", ROW_THROTTLE },
	{ "gpu_vram_used", ROW_VRAM },
	{ "gpu_vram_total", ROW_VRAM },
	{ "cpu_load", ROW_CPU },
	{ "cpu_busiest", ROW_CORE },
	{ "ram_used", ROW_RAM },
	{ "swap_used", ROW_SWAP },
	{ "battery_power", ROW_BATTERY },
};

/* Each ends at ROW_COUNT. */
static const uint8_t presets[NAME_LINE][ROW_COUNT] = {
	[PRESET_BAR] = { ROW_FPS, ROW_GPU, ROW_CPU, ROW_BATTERY, ROW_LIMIT, ROW_AB, ROW_STUTTER, ROW_COUNT },
	[PRESET_MANGOHUD] = { ROW_GPU, ROW_CPU, ROW_BATTERY, ROW_VRAM, ROW_RAM, ROW_LIMIT, ROW_AB, ROW_FPS, ROW_GRAPH,
	                      ROW_STUTTER, ROW_COUNT },
	[PRESET_SENSORS] = { ROW_FPS, ROW_GPU, ROW_CPU, ROW_BATTERY, ROW_THROTTLE, ROW_JUNCTION, ROW_POWER_LIMIT,
	                     ROW_VRAM_TEMP, ROW_VRAM_CLOCK, ROW_VRAM, ROW_RAM, ROW_SWAP, ROW_CORE, ROW_STUTTER, ROW_COUNT },
	[PRESET_FULL] = { ROW_FPS,       ROW_GRAPH,     ROW_BUSY,  ROW_IDLE,     ROW_GPU,     ROW_CPU,  ROW_BATTERY,
	                  ROW_THROTTLE,  ROW_CORE,      ROW_LIMIT, ROW_DISPLAY,  ROW_UNSHOWN, ROW_AB,   ROW_TIME,
	                  ROW_GPU_ZONES, ROW_CPU_ZONES, ROW_WORK,  ROW_COUNTERS, ROW_SLOW,    ROW_COUNT },
};

/* Negative if there is none. */
static int find_name(const char *typed, struct text *why)
{
	const char *nearest = NULL;
	size_t least = strlen(typed) > 4 ? 3 : 2;

	for (size_t i = 0; i < NAME_COUNT + COUNT_OF(aliases); i++) {
		int meant = i < NAME_COUNT ? (int)i : (int)aliases[i - NAME_COUNT].row;
		const char *name = i < NAME_COUNT ? names[i] : aliases[i - NAME_COUNT].name;
		size_t slips = word_distance(typed, name);

		if (word_equal(typed, name))
			return meant;
		if (slips < least) {
			least = slips;
			nearest = names[meant];
		}
	}
	text_add(why, "there is no row ");
	word_cite(why, typed);
	if (nearest)
		text_format(why, " (did you mean %s?)", nearest);
	return -1;
}

const char *hud_rows_name(const char *typed)
{
	char unused[1];
	struct text why = TEXT_ON(unused);
	int name = find_name(typed, &why);

	return name >= 0 && name < ROW_COUNT ? names[name] : NULL;
}

/* A line has no place for a graph or a table. */
static bool fits_line(enum hud_row row)
{
	return row == ROW_FPS || row >= ROW_STUTTER;
}

bool hud_rows_parse(char *typed, struct hud_rows *rows, struct text *why)
{
	for (char *word; (word = strsep(&typed, "+,"));) {
		word = word_trim(word);
		if (!*word)
			continue;

		int name = find_name(word, why);

		if (name < 0)
			return false;
		if (!memchr(rows->names, name, rows->count))
			rows->names[rows->count++] = (uint8_t)name;
	}

	struct row_list list = hud_rows_list(rows);

	for (enum hud_row row = 0; row < ROW_COUNT && list.is_line; row++) {
		if (list.named & ROW_BIT(row) && !fits_line(row)) {
			text_format(why, "%s does not fit on one line%s", names[row], row == ROW_SLOW ? ", but stutter does" : "");
			return false;
		}
	}
	if (list.is_line && list.count == 0)
		text_add(why, "line needs rows to put on it, as in line+fps+battery");
	return list.count > 0;
}

void hud_rows_describe(const struct hud_rows *rows, struct text *out)
{
	for (size_t i = 0; i < rows->count; i++)
		text_format(out, "%s%s", i ? "+" : "", names[rows->names[i]]);
}

void hud_rows_describe_accepted(struct text *out)
{
	text_add(out, "names joined by +, from ");
	for (size_t i = 0; i < NAME_COUNT; i++)
		text_format(out, "%s%s", i ? ", " : "", names[(i + ROW_COUNT) % NAME_COUNT]);
}

static void add_row(struct row_list *list, enum hud_row row)
{
	list->all |= ROW_BIT(row);
	list->at[list->count++] = row;
}

/* A row that is named goes where it is named, even if a preset has it too. */
struct row_list hud_rows_list(const struct hud_rows *rows)
{
	struct row_list list = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		list.named |= rows->names[i] < ROW_COUNT ? ROW_BIT(rows->names[i]) : 0;
		list.is_line |= rows->names[i] == NAME_LINE || rows->names[i] == PRESET_BAR;
	}
	for (size_t i = 0; i < rows->count; i++) {
		uint8_t name = rows->names[i];

		if (name < ROW_COUNT)
			add_row(&list, name);
		else if (name != NAME_LINE)
			for (const uint8_t *row = presets[name]; *row != ROW_COUNT; row++)
				if (!((list.all | list.named) & ROW_BIT(*row)) && (!list.is_line || fits_line(*row)))
					add_row(&list, *row);
	}
	return list;
}

struct row_list hud_rows_full(void)
{
	return hud_rows_list(&(struct hud_rows){ 1, { PRESET_FULL } });
}
