#include "config/fps_limits.h"

#include <string.h>

#include "config/word.h"

static bool parse_one(char *typed, double *fps)
{
	typed = word_trim(typed);
	if (word_equal(typed, "none") || word_equal(typed, "off") || word_equal(typed, "unlimited"))
		return true;
	if (!word_drop_ending(typed, "fps"))
		word_drop_ending(typed, "Hz");

	double number;

	if (!text_parse_number(word_trim(typed), &number))
		return false;
	*fps = number == 0 ? 0 : number; /* Turns -0 into 0, since options are compared by their bytes. */
	return number == 0 || (number >= FPS_LIMIT_LOWEST && number <= FPS_LIMIT_HIGHEST);
}

/* MangoHud separates limits with commas. "30,60" might be a decimal number, but "30, 60" and "30,60,0" cannot be. */
static bool commas_separate_limits(const char *typed)
{
	const char *comma = strchr(typed, ',');

	return !strpbrk(typed, "+/") && (comma[1] == ' ' || comma != strrchr(typed, ','));
}

bool fps_limits_parse(char *typed, struct fps_limits *limits, struct text *why)
{
	if (strchr(typed, ',') && !commas_separate_limits(typed)) {
		text_add(why, "the comma could part limits or mark decimals, so write + or a point");
		return false;
	}
	limits->is_ab = strchr(typed, '/') != NULL;
	if (limits->is_ab && (strchr(typed, '+') || strchr(typed, '/') != strrchr(typed, '/'))) {
		text_add(why, "an A/B run has just two limits");
		return false;
	}
	for (char *one; (one = strsep(&typed, "+/,"));)
		if (limits->count == FPS_LIMITS_MAX || !parse_one(one, &limits->fps[limits->count++]))
			return false;
	if (limits->count == 1 && limits->fps[0] == 0)
		limits->count = 0;
	return true;
}

void fps_limits_describe(const struct fps_limits *limits, struct text *out)
{
	for (size_t i = 0; i < limits->count; i++)
		text_format(out, "%s%.15g", !i ? "" : limits->is_ab ? "/" : "+", limits->fps[i]);
}

double fps_limits_in_force(const struct fps_limits *limits)
{
	return limits->at < limits->count ? limits->fps[limits->at] : 0;
}

void fps_limits_step(struct fps_limits *limits)
{
	if (limits->count && !limits->is_ab)
		limits->at = (limits->at + 1) % MAX(limits->count, 2u);
}
