/* A connection to a local X server, for one thread. Any call may wait for the server.
 *
 * libxcb is not called; only the structures in its headers are used. The thread has a private descriptor table, and
 * libxcb would pass those descriptor numbers to preloaded libraries that track the game's; see session/imports.h. */
#pragma once

#include <xcb/xproto.h>

#include "base/ring.h"

#define X11_PACKET_BYTES 32

/* Any field may be NULL. */
struct x11_display {
	const char *name, *authority_path; /* As in DISPLAY and XAUTHORITY. */
	/* As in XAUTHLOCALHOSTNAME. openSUSE files its cookies under this name, since the host's own may change. */
	const char *authority_host;
};

/* The first bytes of an event, or a whole error. */
struct x11_event {
	uint32_t words[X11_PACKET_BYTES / sizeof(uint32_t)];
};

struct x11_connection {
	int socket; /* -1 once the connection has failed, after which every call does nothing. */
	xcb_window_t root;
	uint8_t first_keycode, last_keycode;
	bool has_missed_events; /* The caller clears it. */

	uint16_t sequence;
	struct ring events; /* Events that arrived while a reply was awaited. */
	struct x11_event event_storage[1024];
	uint32_t reply[16384];
};

/* Returns NULL, or the reason for a failure. The display must have a name. Call x11_close in either case. */
const char *x11_connect(struct x11_connection *connection, const struct x11_display *display);
void x11_close(struct x11_connection *connection);

/* Sends a request that has no reply. Fills in the request's length field. */
void x11_send(struct x11_connection *connection, void *request, size_t bytes);
/* Sends a request and returns its reply, which is valid until the next reply. A very long reply is truncated, and its
 * length field adjusted. Returns NULL if the request failed, for example because the window is gone. */
const void *x11_request(struct x11_connection *connection, void *request, size_t bytes);
/* Returns false if no event has arrived. The connection keeps no copy of the event. */
bool x11_take_event(struct x11_connection *connection, struct x11_event *event);
