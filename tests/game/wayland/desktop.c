#include "tests/game/wayland/desktop.h"

#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wayland-client.h>

#include "xdg-shell.h"

/* One dispatcher for all objects spares a listener for each event that is of no interest. */
static int on_event(const void *unused, void *proxy, uint32_t opcode, const struct wl_message *message,
                    union wl_argument *arguments);

/* Remembers the proxy to free it at the end, so that any proxy that leaks is Culprit's. */
static void *kept(struct desktop *desktop, void *proxy)
{
	if (desktop->proxy_count == DESKTOP_PROXIES_MAX)
		errx(EXIT_FAILURE, "too many objects");
	return desktop->proxies[desktop->proxy_count++] = proxy;
}

static void *heard(struct desktop *desktop, void *proxy)
{
	wl_proxy_add_dispatcher(proxy, on_event, NULL, desktop);
	return kept(desktop, proxy);
}

static void on_global(struct desktop *desktop, struct wl_registry *registry, uint32_t name, const char *interface)
{
	if (strcmp(interface, wl_compositor_interface.name) == 0)
		desktop->compositor = kept(desktop, wl_registry_bind(registry, name, &wl_compositor_interface, 4));
	else if (strcmp(interface, wl_subcompositor_interface.name) == 0)
		desktop->subcompositor = kept(desktop, wl_registry_bind(registry, name, &wl_subcompositor_interface, 1));
	else if (strcmp(interface, wl_shm_interface.name) == 0)
		desktop->shm = kept(desktop, wl_registry_bind(registry, name, &wl_shm_interface, 1));
	else if (strcmp(interface, xdg_wm_base_interface.name) == 0)
		desktop->shell = heard(desktop, wl_registry_bind(registry, name, &xdg_wm_base_interface, 1));
	else if (strcmp(interface, wl_seat_interface.name) == 0)
		heard(desktop, wl_registry_bind(registry, name, &wl_seat_interface, 3));
}

static int on_event(const void *unused, void *proxy, uint32_t opcode, const struct wl_message *message,
                    union wl_argument *arguments)
{
	struct desktop *desktop = wl_proxy_get_user_data(proxy);
	const char *event = message->name;

	(void)unused, (void)opcode;
	if (strcmp(event, "global") == 0)
		on_global(desktop, proxy, arguments[0].u, arguments[1].s);
	else if (strcmp(event, "ping") == 0)
		xdg_wm_base_pong(proxy, arguments[0].u);
	else if (strcmp(event, "configure") == 0)
		xdg_surface_ack_configure(proxy, arguments[0].u);
	else if (strcmp(event, "capabilities") == 0 && arguments[0].u & WL_SEAT_CAPABILITY_KEYBOARD && !desktop->keyboard)
		desktop->keyboard = heard(desktop, wl_seat_get_keyboard(proxy));
	else if (strcmp(event, "keymap") == 0)
		close(arguments[1].h);
	else if (strcmp(event, "key") == 0)
		dprintf(fileno(desktop->key_log), "%s%u\n", arguments[3].u ? "+" : "-", arguments[2].u);
	return 0;
}

static void round_trip(struct desktop *desktop)
{
	if (wl_display_roundtrip(desktop->display) < 0)
		err(EXIT_FAILURE, "the connection is broken");
}

void desktop_connect(struct desktop *desktop, FILE *key_log)
{
	*desktop = (struct desktop){ .display = wl_display_connect(NULL), .key_log = key_log };
	if (!desktop->display)
		err(EXIT_FAILURE, "cannot reach the compositor");
	heard(desktop, wl_display_get_registry(desktop->display));
	round_trip(desktop);
}

void desktop_disconnect(struct desktop *desktop)
{
	round_trip(desktop);
	while (desktop->proxy_count)
		wl_proxy_destroy(desktop->proxies[--desktop->proxy_count]);
	wl_display_disconnect(desktop->display);
}

void desktop_serve(struct desktop *desktop)
{
	struct pollfd compositor = { .fd = wl_display_get_fd(desktop->display), .events = POLLIN };

	if (wl_display_prepare_read(desktop->display) == 0) {
		if (poll(&compositor, 1, 0) > 0)
			wl_display_read_events(desktop->display);
		else
			wl_display_cancel_read(desktop->display);
	}
	if (wl_display_dispatch_pending(desktop->display) < 0)
		err(EXIT_FAILURE, "the connection is broken");
}

struct wl_surface *desktop_open_window(struct desktop *desktop, const char *title)
{
	struct wl_surface *surface = kept(desktop, wl_compositor_create_surface(desktop->compositor));
	struct xdg_surface *role = heard(desktop, xdg_wm_base_get_xdg_surface(desktop->shell, surface));

	xdg_toplevel_set_title(kept(desktop, xdg_surface_get_toplevel(role)), title);
	wl_surface_commit(surface);
	round_trip(desktop);
	return surface;
}

struct wl_surface *desktop_open_framed_window(struct desktop *desktop, const char *title, int width, int height)
{
	struct wl_surface *frame = desktop_open_window(desktop, title);
	struct wl_surface *surface = kept(desktop, wl_compositor_create_surface(desktop->compositor));
	int row_bytes = width * (int)sizeof(uint32_t), pixels = memfd_create("frame", MFD_CLOEXEC);

	if (pixels < 0 || ftruncate(pixels, row_bytes * height) != 0)
		err(EXIT_FAILURE, "cannot make a buffer");

	struct wl_shm_pool *pool = kept(desktop, wl_shm_create_pool(desktop->shm, pixels, row_bytes * height));

	close(pixels);
	wl_subsurface_set_desync(kept(desktop, wl_subcompositor_get_subsurface(desktop->subcompositor, surface, frame)));
	wl_surface_attach(
		frame, kept(desktop, wl_shm_pool_create_buffer(pool, 0, width, height, row_bytes, WL_SHM_FORMAT_XRGB8888)), 0,
		0);
	wl_surface_commit(frame);
	round_trip(desktop);
	return surface;
}
