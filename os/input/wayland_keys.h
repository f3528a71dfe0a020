/* Passes Wayland key events from the game's threads to the keys thread, which reads keymaps and matches hotkeys. Each
 * key event is wiped once it has been matched. */
#pragma once

#include <stdbool.h>

#include "base/hotkey.h"

#define WAYLAND_SEATS_MAX 8

enum wayland_key_change {
	WAYLAND_KEY_PRESSED,
	WAYLAND_KEY_FOUND_HELD, /* Pressed before the focus came, so it completes no hotkey. */
	WAYLAND_KEY_RELEASED,
	WAYLAND_KEYS_ALL_RELEASED,
};

/* The producer's side, for one thread at a time. These neither wait nor allocate. `seat` < WAYLAND_SEATS_MAX. */

/* `key` is the code that wl_keyboard reports. */
void wayland_keys_push(size_t seat, enum wayland_key_change change, uint32_t key);
/* The caller still owns the descriptor. */
void wayland_keys_push_keymap(size_t seat, int descriptor, uint32_t bytes);
void wayland_keys_push_focus_lost(void);
/* Wakes the keys thread if anything has been pushed since the last call. */
void wayland_keys_send(void);

/* The consumer's side, for the keys thread only. */

struct wayland_update {
	uint32_t pressed; /* Bit i is set if hotkeys[i] was pressed. */
	bool focus_lost;
};

/* Call this when no thread will take keys any more. Wipes the queued keys and drops all later ones. */
void wayland_keys_refuse(void);
/* Returns when an event is queued, or after `timeout_ms`. May wake spuriously. */
void wayland_keys_wait(int timeout_ms);
/* Takes queued events up to the first hotkey, so that two quick presses are not reported as one. There may be at most
 * 32 hotkeys, and they may differ from call to call. */
struct wayland_update wayland_keys_take(const struct hotkey *hotkeys, size_t hotkey_count);
