/* The table of options. The parser, the reference page, the example file and `culprit config` are all driven by it. */
#pragma once

#include "base/text.h"
#include "config/config.h"

#define OPTIONS_MAX (64 + SWITCHES_MAX)
#define OPTION_WORDS_MAX 6
#define HUD_MODE_WORDS "off", "fps", "full"
#define SWITCH_PREFIX "switch."
#define SWITCH_NAME_BYTES_MAX 48

enum option_type {
	OPTION_SWITCH,
	OPTION_AUTO_SWITCH,
	OPTION_AB_SWITCH,
	OPTION_MODES,
	OPTION_WORD,
	OPTION_NUMBER,
	OPTION_PATH,
	OPTION_HOTKEY,
	OPTION_NAMES,
	OPTION_FPS_LIMITS,
	OPTION_ROWS,
};

struct option_def {
	const char *key;
	size_t offset, bytes; /* The field's offset and size in struct config. */
	enum option_type type;
	bool read_at_start;
	bool names_programs;
	const char *initial; /* The default, as text, so that it goes through the same parser as a user's value. */
	const char *help;
	const char *zero;                    /* The word, if any, for a field of all zero bytes: 0, no path, no keys. */
	const char *words[OPTION_WORDS_MAX]; /* For an enum, in its order. */
	double min, max;
	const char *unit; /* The user may type this after a number. "%" divides the number by 100. */
};

extern const struct option_def options[];
/* The count grows as the game's switches are named. See config/switches.h. */
extern _Atomic size_t option_count;
extern const size_t option_first_switch;
/* The keys of the last SWITCHES_MAX entries of the table. */
extern char switch_keys[SWITCHES_MAX][sizeof(SWITCH_PREFIX) + SWITCH_NAME_BYTES_MAX];

/* Lists the words that the option accepts, except `zero`, for `index` from 0. Returns NULL after the last word. */
const char *option_word(const struct option_def *option, size_t index);

bool option_differs(const struct option_def *option, const struct config *a, const struct config *b);
void option_copy(const struct option_def *option, struct config *to, const struct config *from);
