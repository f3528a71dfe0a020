/* Hotkeys and focus under X11 and XWayland, on a connection of our own. Everything here belongs to one thread. Any call
 * may wait for the X server. */
#pragma once

#include <stdbool.h>

#include "base/hotkey.h"
#include "os/input/x11_connection.h"

#define X11_KEYS_WINDOWS_MAX 16
#define X11_KEYS_HOTKEYS_MAX 32

struct x11_keys;

struct x11_update {
	uint32_t pressed;        /* Bit i is set if hotkeys[i] was pressed while a followed window had the focus. */
	uint32_t focused_window; /* The followed window that has the focus now; 0 if none has. */
	bool focus_lost;         /* One had it and none has, though that one is still followed and still exists. */
	bool is_hidden;          /* A followed window has been mapped, and none is now. */
	bool server_gone;        /* For good: later waits only sleep. */
};

/* The caller owns the result; NULL, after a line that says why, on failure. */
struct x11_keys *x11_keys_create(const struct x11_display *display);
/* Accepts NULL. */
void x11_keys_destroy(struct x11_keys *keys);

/* Whether the server is known to drive the screen itself, and so is not XWayland or another nested one. */
bool x11_keys_server_is_direct(struct x11_keys *keys);

/* Replaces the windows that count as the game's. Free if they are the same as before. Those past the limit are ignored,
 * and one that no longer exists is harmless. */
void x11_keys_follow(struct x11_keys *keys, const uint32_t *windows, size_t count);

/* Returns after each press of a hotkey, when any other news changes, or after `timeout_ms` (0 or more). The
 * hotkeys may differ from call to call. */
void x11_keys_wait(struct x11_keys *keys, int timeout_ms, const struct hotkey *hotkeys, size_t hotkey_count,
                   struct x11_update *update);
