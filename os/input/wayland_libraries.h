/* The functions that are loaded from libwayland-client and libxkbcommon. All of them exist in Wayland 1.11, since a
 * game may bring its own old copy. */
#pragma once

#include <stdbool.h>
#include <wayland-client.h>
#include <xkbcommon/xkbcommon.h>

/* clang-format off */
#define WAYLAND_SYMBOLS(X) \
	X(display_get_fd) X(display_create_queue) X(display_dispatch_queue_pending) X(event_queue_destroy) \
	X(proxy_create_wrapper) X(proxy_wrapper_destroy) X(proxy_set_queue) X(proxy_add_listener) X(proxy_destroy) \
	X(proxy_marshal) X(proxy_marshal_constructor_versioned) X(proxy_get_version) \
	X(registry_interface) X(callback_interface) X(seat_interface) X(keyboard_interface)
#define XKB_SYMBOLS(X) \
	X(context_new) X(context_set_log_level) X(keymap_new_from_buffer) X(keymap_key_get_syms_by_level) X(keymap_unref)
/* clang-format on */

struct wayland_symbols {
#define DECLARE(name) __typeof__(wl_##name) *(name);
	WAYLAND_SYMBOLS(DECLARE)
#undef DECLARE
	/* Closes descriptors that libwayland received. A preloaded library that saw them arrive must see them closed, and
	 * the layer's own `close` bypasses preloaded libraries. */
	int (*close)(int descriptor);
};

struct xkb_symbols {
#define DECLARE(name) __typeof__(xkb_##name) *(name);
	XKB_SYMBOLS(DECLARE)
#undef DECLARE
	struct xkb_context *context; /* For the one thread that reads keymaps. */
};

extern struct wayland_symbols wl;
extern struct xkb_symbols xkb;

/* Fills `wl` and `xkb` once. Call it on a game thread, since libxkbcommon reads the environment. Logs the reason and
 * returns false on failure. */
bool wayland_libraries_load(void);
