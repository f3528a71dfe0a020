/* Carries the keys of Wayland seats from the game's threads to one of ours, which reads keymaps and finds hotkeys. A
 * key is wiped once it has been looked at. */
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

/* One thread at a time. These neither wait nor allocate. `seat` is below WAYLAND_SEATS_MAX. */

/* `key` is as wl_keyboard gives it. */
void wayland_keys_push(size_t seat, enum wayland_key_change change, uint32_t key);
/* The descriptor stays the caller's. */
void wayland_keys_push_keymap(size_t seat, int descriptor, uint32_t bytes);
void wayland_keys_push_focus_lost(void);
/* Wakes our thread if anything has been told since the last call. */
void wayland_keys_send(void);

/* One thread of ours. */

struct wayland_update {
	uint32_t pressed; /* Bit i is set if hotkeys[i] was pressed. */
	bool focus_lost;
};

/* For when no thread will take keys any more: those that wait are wiped, and no more are kept. */
void wayland_keys_refuse(void);
/* Returns when there is something to take, after `timeout_ms`, or now and then for no reason. */
void wayland_keys_wait(int timeout_ms);
/* Stops after a hotkey, so that two quick presses are not told as one. At most 32 hotkeys, which may differ from call
 * to call. */
struct wayland_update wayland_keys_take(const struct hotkey *hotkeys, size_t hotkey_count);
