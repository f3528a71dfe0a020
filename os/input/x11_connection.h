/* A connection to a local X server, for one thread. Any call may wait for the server.
 *
 * libxcb cannot serve here. The thread has a descriptor table of its own, and libxcb's calls would show our numbers to
 * preloaded libraries that track the game's; see session/imports.h. Only its headers' structures are used. */
#pragma once

#include <xcb/xproto.h>

#include "base/ring.h"

#define X11_PACKET_BYTES 32

/* Any may be NULL. */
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
	struct ring events; /* Those that came ahead of a reply. */
	struct x11_event event_storage[1024];
	uint32_t reply[16384];
};

/* NULL, or why it cannot be done. The display has a name. The connection must be closed either way. */
const char *x11_connect(struct x11_connection *connection, const struct x11_display *display);
void x11_close(struct x11_connection *connection);

/* For a request that has no reply. Fills in its length. */
void x11_send(struct x11_connection *connection, void *request, size_t bytes);
/* The same for one that has. The reply is valid until the next, and a very long one is cut short, with its length
 * changed to match. NULL if the request failed, as for a window that is gone. */
const void *x11_request(struct x11_connection *connection, void *request, size_t bytes);
/* False if no event has come. The connection keeps no copy of it. */
bool x11_take_event(struct x11_connection *connection, struct x11_event *event);
