#include "config/value.h"

#include <string.h>

#include "config/key_names.h"
#include "config/word.h"

#define DIGITS "0123456789"

struct modes {
	int in_force;
	struct ab_modes ab;
};

union value {
	char path[PATH_MAX]; /* First, since it is the largest: an initializer zeroes only the first member. */
	bool on;
	struct ab_switch ab_switch;
	struct modes modes;
	int word;
	double number;
	struct hotkey hotkey;
	struct name_list names;
	struct fps_limits fps_limits;
	struct hud_rows rows;
};

_Static_assert(sizeof(enum hud_mode) == sizeof(int), "enums are stored as int");
_Static_assert(offsetof(struct config, ab_modes) - offsetof(struct config, mode) == offsetof(struct modes, ab),
               "the fields of `mode` are stored together");

static bool parse_switch(const char *typed, bool *on)
{
	static const char words[][6] = { "off", "on", "0", "1", "false", "true", "no", "yes" };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (word_equal(typed, words[i])) {
			*on = i % 2;
			return true;
		}
	}
	return false;
}

static bool parse_word(const struct option_def *option, const char *typed, int *word)
{
	for (size_t i = 0; option_word(option, i); i++) {
		if (word_equal(typed, option->words[i])) {
			*word = (int)i;
			return true;
		}
	}
	return false;
}

static bool parse_modes(const struct option_def *option, char *typed, struct modes *modes)
{
	int second;

	if (!parse_word(option, word_trim(strsep(&typed, "/")), &modes->in_force))
		return false;
	if (!typed)
		return true;
	if (!parse_word(option, word_trim(typed), &second))
		return false;
	modes->ab = (struct ab_modes){ true, { modes->in_force, second } };
	return true;
}

static bool parse_number(const struct option_def *option, char *typed, double *number, struct text *why)
{
	bool in_percent = option->unit && word_drop_ending(typed, option->unit) && option->unit[0] == '%';
	char *comma = strchr(typed, ',');

	if (comma) {
		if (*typed >= '1' && *typed <= '9' && comma - typed <= 3 && strspn(comma + 1, DIGITS) == 3) {
			text_add(why, "the comma could mark thousands or decimals, so leave it out or write a point");
			return false;
		}
		*comma = '.';
	}
	if (!text_parse_number(word_trim(typed), number))
		return false;
	if (*number == 0) {
		*number = 0; /* Turns -0 into 0, since options are compared by their bytes. */
		return option->zero || option->min <= 0;
	}
	if (in_percent)
		*number /= 100;
	return *number >= option->min && *number <= option->max;
}

static bool means_zero(const struct option_def *option, const char *typed)
{
	bool on;

	if (!option->zero)
		return false;
	if (word_equal(typed, option->zero))
		return true;
	/* "none" and "off" do not mean auto. In a hotkey, "0" is the name of a key. */
	if (word_equal(option->zero, "auto") || (option->type == OPTION_HOTKEY && *typed == '0'))
		return false;
	return word_equal(typed, "none") || (parse_switch(typed, &on) && !on);
}

/* Detects a list such as "a" + "b", where the first quote does not enclose the whole value. */
static bool quotes_first_name_alone(const char *typed)
{
	char buffer[sizeof(struct name_list)];
	struct text first = TEXT_ON(buffer);
	size_t length = strcspn(typed, "+,");

	text_add_bytes(&first, typed, length);
	return typed[length] && word_unquote(word_trim(buffer));
}

/* Strips all blanks and quotes round a name, so that it reads back unchanged. Returns NULL if a quote is not closed. */
static char *bare_name(char *name)
{
	for (const char *before = NULL; name && name != before;) {
		before = name;
		name = word_unquote(word_trim(name));
	}
	return name;
}

static bool parse_names(const struct option_def *option, char *typed, struct name_list *names, struct text *why)
{
	struct text text = TEXT_ON(names->text);

	if (option->names_programs && strpbrk(typed, "/\\")) {
		text_add(why, "a program is named without its folder");
		return false;
	}
	for (char *name; (name = strsep(&typed, "+,"));) {
		name = bare_name(name);
		if (!name) {
			text_add(why, "the quote is not closed");
			return false;
		}
		if (*name && text.length)
			text_add(&text, "+");
		text_add_plain(&text, name);
	}
	if (text.cut)
		text_format(why, "the names must be under %zu bytes in all", sizeof(names->text));
	if (means_zero(option, names->text))
		*names = (struct name_list){ 0 };
	return text.length && !text.cut;
}

/* On failure, may add a specific reason to `why`. */
static bool parse(const struct option_def *option, char *typed, const struct base_dirs *dirs, union value *value,
                  struct text *why)
{
	bool on;

	typed = word_trim(typed);
	if (option->type != OPTION_NAMES || !quotes_first_name_alone(typed))
		typed = word_unquote(typed);
	if (!typed) {
		text_add(why, "the quote is not closed");
		return false;
	}
	if (option->type != OPTION_PATH)
		typed = word_trim(typed);
	if (!*typed)
		return false;
	if (means_zero(option, typed))
		return true;

	switch (option->type) {
	case OPTION_SWITCH:
		return parse_switch(typed, &value->on);
	case OPTION_AB_SWITCH:
		value->ab_switch.is_ab = word_equal(typed, "ab") || word_equal(typed, "a/b");
		return value->ab_switch.is_ab || parse_switch(typed, &value->ab_switch.on);
	case OPTION_MODES:
		return parse_modes(option, typed, &value->modes);
	case OPTION_AUTO_SWITCH:
		return parse_word(option, !parse_switch(typed, &on) ? typed : on ? "on" : "off", &value->word);
	case OPTION_WORD:
		return parse_word(option, typed, &value->word);
	case OPTION_NUMBER:
		return parse_number(option, typed, &value->number, why);
	case OPTION_PATH:
		return base_dirs_resolve(dirs, typed, value->path, why);
	case OPTION_HOTKEY:
		return key_names_parse(typed, &value->hotkey, why);
	case OPTION_FPS_LIMITS:
		return fps_limits_parse(typed, &value->fps_limits, why);
	case OPTION_ROWS:
		return hud_rows_parse(typed, &value->rows, why);
	case OPTION_NAMES:
		return parse_names(option, typed, &value->names, why);
	}
	return false;
}

bool value_parse(const struct option_def *option, const char *typed, const struct base_dirs *dirs,
                 struct config *config, struct text *problem)
{
	char copy_buffer[PATH_MAX + 16], why_buffer[160];
	struct text copy = TEXT_ON(copy_buffer), why = TEXT_ON(why_buffer);
	union value value = { 0 };

	if (!typed)
		typed = option->type == OPTION_SWITCH || option->type == OPTION_AUTO_SWITCH || option->type == OPTION_AB_SWITCH
		            ? "on"
		            : "";
	text_add(&copy, typed);
	if (copy.cut) {
		text_format(&why, "a value must be under %d bytes", PATH_MAX);
	} else if (parse(option, copy_buffer, dirs, &value, &why)) {
		memcpy((char *)config + option->offset, &value, option->bytes);
		return true;
	}

	text_format(problem, "%s %s", option->key, *typed ? "cannot be " : "needs a value");
	if (*typed)
		word_cite(problem, typed);
	text_format(problem, "%s%s; it takes ", why.length ? ": " : "", why_buffer);
	value_describe_accepted(option, problem);
	return false;
}

const struct option_def *value_assign(char *assignment, const struct base_dirs *dirs, struct config *config,
                                      struct text *problem)
{
	const struct option_def *option = option_find(word_trim(strsep(&assignment, "=")), problem);

	return option && value_parse(option, assignment ? word_trim(assignment) : NULL, dirs, config, problem) ? option
	                                                                                                       : NULL;
}

/* Uses the fewest digits that parse back to the same number. */
static void describe_number(double number, struct text *out)
{
	char buffer[32];
	double parsed;

	for (int digits = 15; digits <= 17; digits++) {
		struct text text = TEXT_ON(buffer);

		text_format(&text, "%.*g", digits, number);
		if (text_parse_number(buffer, &parsed) && parsed == number)
			break;
	}
	text_add(out, buffer);
}

void value_describe(const struct option_def *option, const struct config *config, struct text *out)
{
	static const union value zero;
	union value value;

	memcpy(&value, (const char *)config + option->offset, option->bytes);
	if (option->zero && memcmp(value.path, zero.path, option->bytes) == 0) {
		text_add(out, option->zero);
		return;
	}
	switch (option->type) {
	case OPTION_SWITCH:
		text_add(out, value.on ? "on" : "off");
		break;
	case OPTION_AB_SWITCH:
		text_add(out, value.ab_switch.is_ab ? "ab" : value.ab_switch.on ? "on" : "off");
		break;
	case OPTION_MODES:
		if (value.modes.ab.is_ab)
			text_format(out, "%s/%s", option->words[value.modes.ab.of_side[0]],
			            option->words[value.modes.ab.of_side[1]]);
		else
			text_add(out, option->words[value.modes.in_force]);
		break;
	case OPTION_AUTO_SWITCH:
	case OPTION_WORD:
		text_add(out, option->words[value.word]);
		break;
	case OPTION_NUMBER:
		describe_number(value.number, out);
		break;
	case OPTION_PATH:
		word_add_as_value(out, value.path);
		break;
	case OPTION_HOTKEY:
		key_names_describe(&value.hotkey, out);
		break;
	case OPTION_FPS_LIMITS:
		fps_limits_describe(&value.fps_limits, out);
		break;
	case OPTION_ROWS:
		hud_rows_describe(&value.rows, out);
		break;
	case OPTION_NAMES:
		word_add_as_value(out, value.names.text);
		break;
	}
}

static void add_words(const struct option_def *option, const char *before_last, struct text *out)
{
	for (size_t i = 0; option_word(option, i); i++)
		text_format(out, "%s%s", !i ? "" : option_word(option, i + 1) ? ", " : before_last, option_word(option, i));
}

void value_describe_accepted(const struct option_def *option, struct text *out)
{
	switch (option->type) {
	case OPTION_SWITCH:
	case OPTION_AB_SWITCH:
	case OPTION_MODES:
	case OPTION_AUTO_SWITCH:
	case OPTION_WORD:
		add_words(option, " or ", out);
		text_add(out, option->type == OPTION_MODES ? ", or two joined by /" : "");
		break;
	case OPTION_NUMBER:
		text_format(out, "a number from %.10g to %.10g", option->min, option->max);
		break;
	case OPTION_PATH:
		text_add(out, "a path");
		break;
	case OPTION_HOTKEY:
		text_format(out, "up to %d keysym names joined by +", HOTKEY_KEYS_MAX);
		break;
	case OPTION_FPS_LIMITS:
		text_format(out, "up to %d numbers from %g to %g joined by +, or two joined by /", FPS_LIMITS_MAX,
		            FPS_LIMIT_LOWEST, FPS_LIMIT_HIGHEST);
		break;
	case OPTION_ROWS:
		text_add(out, "names joined by +, from ");
		add_words(option, ", ", out);
		break;
	case OPTION_NAMES:
		text_add(out, "names joined by +");
		break;
	}
	if (option->zero)
		text_format(out, ", or %s", option->zero);
}
