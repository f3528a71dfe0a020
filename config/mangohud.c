#include "config/mangohud.h"

#include "base/macros.h"
#include "config/word.h"

/* docs/mangohud.md has these too. */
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

const char *mangohud_counterpart(const char *key)
{
	for (size_t i = 0; i < COUNT_OF(counterparts); i++)
		if (word_equal(key, counterparts[i][0]))
			return counterparts[i][1];
	return NULL;
}
