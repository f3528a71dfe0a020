#include "config/key_names.h"

#include <X11/keysym.h>
#include <string.h>

#include "config/word.h"

/* Common names for some keys. They come after X11's names, since the first name of a keysym is the one printed. */
#define EVERYDAY_NAMES \
	KEYSYM("Shift", XK_Shift_L | HOTKEY_EITHER_SIDE) \
	KEYSYM("Ctrl", XK_Control_L | HOTKEY_EITHER_SIDE) \
	KEYSYM("Control", XK_Control_L | HOTKEY_EITHER_SIDE) \
	KEYSYM("Alt", XK_Alt_L | HOTKEY_EITHER_SIDE) \
	KEYSYM("Super", XK_Super_L | HOTKEY_EITHER_SIDE) \
	KEYSYM("Win", XK_Super_L | HOTKEY_EITHER_SIDE) \
	KEYSYM("Ctrl_L", XK_Control_L) \
	KEYSYM("Ctrl_R", XK_Control_R) \
	KEYSYM("AltGr", XK_ISO_Level3_Shift) \
	KEYSYM("Esc", XK_Escape) \
	KEYSYM("Enter", XK_Return) \
	KEYSYM("Ins", XK_Insert) \
	KEYSYM("Del", XK_Delete) \
	KEYSYM("PgUp", XK_Page_Up) \
	KEYSYM("PgDn", XK_Page_Down)

/* This is one string because an array of pointers would need a relocation for each name when the layer is loaded. */
#define KEYSYM(name, keysym) name "\0"
static const char names[] =
#include "config/keysyms.inc"
	EVERYDAY_NAMES;
#undef KEYSYM

#define KEYSYM(name, keysym) keysym,
static const uint32_t keysyms[] = {
#include "config/keysyms.inc"
	EVERYDAY_NAMES
};
#undef KEYSYM

static const char *next_name(const char *name)
{
	return name + strlen(name) + 1;
}

/* Returns 0 if no key has this name. */
static uint32_t keysym_named(const char *typed)
{
	const char *name = names, *best = "", *rest = typed;
	uint32_t character = text_next_character(&rest), keysym = 0;

	/* Of "A" and "a", the small letter is the unshifted one, and it sorts later. */
	for (size_t i = 0; i < COUNT_OF(keysyms); i++, name = next_name(name)) {
		/* Comparing the first letter is quick and rules out most names. A game waits for this loop as it starts. */
		if ((*typed | ' ') == (*name | ' ') && word_equal(typed, name) && strcmp(name, best) > 0) {
			best = name;
			keysym = keysyms[i];
		}
	}
	/* A punctuation mark is its own keysym. */
	return !keysym && !*rest && character > ' ' && character <= '~' ? character : keysym;
}

static const char *name_of(uint32_t keysym)
{
	const char *name = names;

	for (size_t i = 0; i < COUNT_OF(keysyms) && keysyms[i] != keysym; i++)
		name = next_name(name);
	return name;
}

bool key_names_parse(char *typed, struct hotkey *hotkey, struct text *problem)
{
	hotkey->count = 0;
	while (typed) {
		const char *name = word_trim(strsep(&typed, "+"));
		uint32_t keysym = keysym_named(name);

		if (!*name) {
			text_add(problem, "a key name is missing (the + key is called plus)");
			return false;
		}
		if (!keysym) {
			text_add(problem, "no key is called ");
			word_cite(problem, name);
			return false;
		}
		if (hotkey->count == HOTKEY_KEYS_MAX) {
			text_add(problem, "there are too many keys");
			return false;
		}
		hotkey->keysyms[hotkey->count++] = keysym;
	}
	return true;
}

void key_names_describe(const struct hotkey *hotkey, struct text *out)
{
	for (size_t i = 0; i < hotkey->count; i++)
		text_format(out, "%s%s", i ? "+" : "", name_of(hotkey->keysyms[i]));
}
