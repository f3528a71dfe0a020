/* A connection to the compositor, and windows on it. Any failure exits. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define DESKTOP_PROXIES_MAX 256

struct desktop {
	struct wl_display *display;
	struct wl_compositor *compositor;
	struct wl_subcompositor *subcompositor;
	struct wl_shm *shm;
	struct xdg_wm_base *shell;
	struct wl_keyboard *keyboard;
	FILE *key_log;
	struct wl_proxy *proxies[DESKTOP_PROXIES_MAX];
	size_t proxy_count;
};

/* `key_log` gets a line for each key that goes down or up. */
void desktop_connect(struct desktop *desktop, FILE *key_log);
void desktop_disconnect(struct desktop *desktop);
/* Reads and handles pending events, without waiting. */
void desktop_serve(struct desktop *desktop);

/* Each function returns the surface to draw on. Windows last as long as the connection. */
struct wl_surface *desktop_open_window(struct desktop *desktop, const char *title);
/* A subsurface of a window of that size, which is how Wine draws. */
struct wl_surface *desktop_open_framed_window(struct desktop *desktop, const char *title, int width, int height);
