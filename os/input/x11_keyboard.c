#include "os/input/x11_keyboard.h"

#include <string.h>

#include "base/macros.h"

void x11_keyboard_set_map(struct x11_keyboard *keyboard, uint8_t first_keycode, const uint32_t *keysyms, size_t count,
                          size_t columns)
{
	size_t rows = columns ? count / columns : 0;

	memset(keyboard->keysyms, 0, sizeof(keyboard->keysyms));
	for (size_t row = 0; row < rows && first_keycode + row < X11_KEYCODES; row++)
		memcpy(keyboard->keysyms[first_keycode + row], keysyms + row * columns,
		       MIN(columns, (size_t)X11_KEYMAP_COLUMNS_MAX) * sizeof(*keysyms));
}

static bool fits(uint32_t keysym, uint32_t wanted)
{
	uint32_t left = wanted & ~HOTKEY_EITHER_SIDE;

	return keysym == left || ((wanted & HOTKEY_EITHER_SIDE) && keysym == left + 1);
}

/* Returns the first column that has the keysym. Unshifted symbols therefore win, but a symbol that no key has unshifted
 * is still found: a digit on a French keyboard or the keypad, or a Latin letter in the second layout. */
static size_t column_of(const struct x11_keyboard *keyboard, uint32_t wanted)
{
	for (size_t column = 0; column < X11_KEYMAP_COLUMNS_MAX; column++)
		for (size_t keycode = 0; keycode < X11_KEYCODES; keycode++)
			if (fits(keyboard->keysyms[keycode][column], wanted))
				return column;
	return 0;
}

static bool is_key_of(const struct x11_keyboard *keyboard, uint8_t keycode, const struct hotkey *hotkey)
{
	for (size_t i = 0; i < hotkey->count; i++)
		if (fits(keyboard->keysyms[keycode][column_of(keyboard, hotkey->keysyms[i])], hotkey->keysyms[i]))
			return true;
	return false;
}

static bool is_held(const struct x11_keyboard *keyboard, uint32_t wanted)
{
	size_t column = column_of(keyboard, wanted);

	for (size_t keycode = 0; keycode < X11_KEYCODES; keycode++)
		if (keyboard->held[keycode] && fits(keyboard->keysyms[keycode][column], wanted))
			return true;
	return false;
}

/* Other keys may be held too, as they often are in a game. */
static bool is_complete(const struct x11_keyboard *keyboard, const struct hotkey *hotkey)
{
	for (size_t i = 0; i < hotkey->count; i++)
		if (!is_held(keyboard, hotkey->keysyms[i]))
			return false;
	return true;
}

uint32_t x11_keyboard_press(struct x11_keyboard *keyboard, uint8_t keycode, const struct hotkey *hotkeys,
                            size_t hotkey_count)
{
	uint32_t waiting = 0, completed = 0;
	bool wanted = false;

	for (size_t i = 0; i < hotkey_count; i++) {
		if (is_key_of(keyboard, keycode, &hotkeys[i])) {
			wanted = true;
			waiting |= (uint32_t)!is_complete(keyboard, &hotkeys[i]) << i;
		}
	}
	keyboard->held[keycode] = wanted;
	for (size_t i = 0; i < hotkey_count; i++)
		if ((waiting >> i & 1) && is_complete(keyboard, &hotkeys[i]))
			completed |= UINT32_C(1) << i;
	return completed;
}

void x11_keyboard_release(struct x11_keyboard *keyboard, uint8_t keycode)
{
	keyboard->held[keycode] = false;
}

void x11_keyboard_release_all(struct x11_keyboard *keyboard)
{
	memset(keyboard->held, 0, sizeof(keyboard->held));
}
