#include "config/lookup.h"

#include <string.h>

#include "config/switches.h"
#include "config/word.h"

/* MangoHud's options, and what to write in their place. docs/mangohud.md has these too. */
static const char *const counterparts[][2] = {
	{ "horizontal", "rows=bar" },
	{ "preset", "rows=bar, rows=mangohud or rows=sensors" },
	{ "full", "mode=full" },
	{ "no_display", "mode=off" },
	{ "font_size", "scale, a factor such as 1.5" },
	{ "font_scale", "scale" },
	{ "font_file", "font" },
	{ "background_alpha", "opacity" },
	{ "vsync", "present_mode: fifo-relaxed for 0, immediate for 1, mailbox for 2, fifo for 3" },
	{ "output_folder", "output_dir" },
	{ "log_duration", "record_s" },
	{ "autostart_log", "record, with record_delay_s" },
	{ "blacklist", "deny" },
	{ "toggle_hud", "key_mode" },
	{ "toggle_logging", "key_record" },
	{ "toggle_fps_limit", "key_limit" },
	{ "reset_fps_metrics", "key_segment" },
};

static const char *mangohud_counterpart(const char *key)
{
	for (size_t i = 0; i < COUNT_OF(counterparts); i++)
		if (word_equal(key, counterparts[i][0]))
			return counterparts[i][1];
	return NULL;
}

const struct option_def *option_find(const char *key, struct text *problem)
{
	const struct option_def *nearest = NULL;
	size_t least = strlen(key) > 4 ? 3 : 2;

	if (word_starts_with(key, SWITCH_PREFIX))
		return switches_add(key, problem);
	for (size_t i = 0; i < option_first_switch; i++) {
		if (word_equal(key, options[i].key))
			return &options[i];

		size_t distance = word_distance(key, options[i].key);

		if (distance < least) {
			least = distance;
			nearest = &options[i];
		}
	}

	const char *counterpart = mangohud_counterpart(key), *row = hud_rows_name(key);

	text_add(problem, "there is no option ");
	word_cite(problem, key);
	if (word_starts_with(key, "switch"))
		text_add(problem, "; a switch of the game's is written " SWITCH_PREFIX "NAME");
	else if (counterpart)
		text_format(problem, "; in place of MangoHud's, use %s", counterpart);
	else if (row)
		text_format(problem, "; to show that row, join it to others by +, as in rows=mangohud+%s", row);
	else if (nearest)
		text_format(problem, "; did you mean %s?", nearest->key);
	else
		for (size_t i = 0; i < option_first_switch; i++)
			text_format(problem, "%s%s", i ? ", " : "; the options are ", options[i].key);
	return NULL;
}
