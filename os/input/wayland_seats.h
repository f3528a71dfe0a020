/* Keyboards of our own on the game's Wayland connection, since a compositor gives keys to the focused client alone.
 * What they hear goes to wayland_keys.h.
 *
 * A game may disconnect at any moment without a word to us, so the connection is touched only on the game's threads,
 * inside calls that need it to be alive. Reading and flushing it are left to the game and its driver. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A wl_display and a wl_surface of the game's. */
struct wayland_window {
	void *display, *surface;
};

/* For each Vulkan surface that is made, and destroyed. These take a lock. By the second, the game may have
 * disconnected. They do nothing in the forked child of a process that has had a window. */
void wayland_seats_add_window(const struct wayland_window *window);
void wayland_seats_remove_window(const struct wayland_window *window);

/* In a present to that display. Takes the events that have been read for us, unless another thread is at it. Only a
 * change of seats or keyboards allocates. */
void wayland_seats_collect(const void *display, int64_t now_ns);

/* Any thread; these never wait. */

/* Stays true between one window and the next. */
bool wayland_seats_were_used(void);
/* The address of the window's wl_surface; 0 if none has the focus, or there is no telling which. */
uintptr_t wayland_seats_focused_surface(void);
