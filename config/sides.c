#include "config/sides.h"

#include "config/options.h"

static bool is_under_test(const struct option_def *option, const struct config *config)
{
	const void *field = (const char *)config + option->offset;

	if (option->type == OPTION_AB_SWITCH)
		return ((const struct ab_switch *)field)->is_ab;
	if (option->type == OPTION_FPS_LIMITS)
		return config->fps_limit.is_ab;
	return option->type == OPTION_MODES && config->ab_modes.is_ab;
}

bool sides_differ(const struct config *config)
{
	for (size_t i = 0; i < option_count; i++)
		if (is_under_test(&options[i], config))
			return true;
	return false;
}

void sides_take(struct config *config, bool is_b)
{
	for (const struct option_def *option = options; option < options + option_count; option++) {
		if (!is_under_test(option, config))
			continue;
		if (option->type == OPTION_AB_SWITCH)
			((struct ab_switch *)((char *)config + option->offset))->on = is_b;
		else if (option->type == OPTION_FPS_LIMITS)
			config->fps_limit.at = is_b;
		else
			config->mode = config->ab_modes.of_side[is_b];
	}
}

size_t sides_describe(const struct config *config, bool is_b, struct text *out)
{
	size_t count = 0;

	for (const struct option_def *option = options; option < options + option_count; option++) {
		if (!is_under_test(option, config))
			continue;
		text_format(out, "%s%s=", count++ ? ", " : "", option->key);
		if (option->type == OPTION_AB_SWITCH)
			text_add(out, is_b ? "on" : "off");
		else if (option->type == OPTION_FPS_LIMITS)
			text_format(out, "%.15g", config->fps_limit.fps[is_b]);
		else
			text_add(out, option->words[config->ab_modes.of_side[is_b]]);
	}
	return count;
}
