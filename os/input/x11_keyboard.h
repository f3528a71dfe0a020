/* Matches key presses against hotkeys, by X11's keycodes and keysyms, which Wayland's keymaps use too. It does no I/O,
 * and remembers only keys that are part of a hotkey. */
#pragma once

#include <stdbool.h>

#include "base/hotkey.h"

#define X11_KEYCODES 256
#define X11_KEYMAP_COLUMNS_MAX 8

/* Starts zeroed. */
struct x11_keyboard {
	/* The core protocol's columns: the first layout unshifted and shifted, the second likewise, then any others. */
	uint32_t keysyms[X11_KEYCODES][X11_KEYMAP_COLUMNS_MAX];
	bool held[X11_KEYCODES];
};

/* Replaces the keymap with `count` keysyms: one row of `columns` for each keycode, from `first_keycode` on. */
void x11_keyboard_set_map(struct x11_keyboard *keyboard, uint8_t first_keycode, const uint32_t *keysyms, size_t count,
                          size_t columns);

/* Bit i of the result is set if this press completes hotkeys[i]. A key that was already held completes no hotkey. */
uint32_t x11_keyboard_press(struct x11_keyboard *keyboard, uint8_t keycode, const struct hotkey *hotkeys,
                            size_t hotkey_count);
void x11_keyboard_release(struct x11_keyboard *keyboard, uint8_t keycode);
void x11_keyboard_release_all(struct x11_keyboard *keyboard);
