#include "session/workers/keys.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "layer/swapchain/display.h"
#include "os/input/wayland_keys.h"
#include "os/input/x11_keys.h"
#include "session/analyzer/analyzer.h"
#include "session/settings.h"

/* How soon a new window, or a new key in the ini file, is taken up. */
#define REFRESH_MS 250

enum {
	KEY_MODE,
	KEY_RECORD,
	KEY_CAPTURE,
	KEY_SEGMENT,
	KEY_LIMIT,
	KEY_COUNT,
};

static struct x11_display x11_display;
static _Atomic uint32_t focused_x11_window;
static atomic_bool is_hidden;

bool keys_window_is_hidden(void)
{
	return is_hidden;
}

uint64_t keys_focused_window(void)
{
	uint32_t x11_window = focused_x11_window;

	return x11_window ? x11_window : wayland_seats_focused_surface();
}

static size_t list_x11_windows(uint32_t windows[X11_KEYS_WINDOWS_MAX])
{
	struct swapchain_walk walk = { 0 };
	size_t count = 0;

	pthread_rwlock_rdlock(&devices_lock);
	pthread_rwlock_rdlock(&swapchains_lock);
	for (const struct swapchain *swapchain; count < X11_KEYS_WINDOWS_MAX && (swapchain = swapchain_next(&walk));)
		if (swapchain->native.x11 && (!count || windows[count - 1] != swapchain->native.x11))
			windows[count++] = swapchain->native.x11;
	pthread_rwlock_unlock(&swapchains_lock);
	pthread_rwlock_unlock(&devices_lock);
	return count;
}

static void act_on(uint32_t pressed, bool focus_lost)
{
	if (focus_lost)
		analyzer_ask(REQUEST_FOCUS_LOST);
	if (pressed & 1 << KEY_MODE) {
		settings_next_mode();
		analyzer_wake();
	}
	if (pressed & 1 << KEY_RECORD)
		analyzer_ask(REQUEST_RECORD_TOGGLE);
	if (pressed & 1 << KEY_CAPTURE)
		analyzer_ask(REQUEST_CAPTURE);
	if (pressed & 1 << KEY_SEGMENT)
		analyzer_begin_segment("");
	if (pressed & 1 << KEY_LIMIT) {
		settings_next_limit();
		analyzer_wake();
	}
}

static void read_hotkeys(struct hotkey hotkeys[KEY_COUNT])
{
	static struct config config;
	static uint32_t config_version;

	settings_refresh(&config, &config_version);

	const struct hotkey bound[KEY_COUNT] = { config.key_mode, config.key_record, config.key_capture, config.key_segment,
		                                     config.key_limit };

	memcpy(hotkeys, bound, sizeof(bound));
}

static void serve_wayland(int timeout_ms)
{
	struct hotkey hotkeys[KEY_COUNT];
	struct wayland_update event;

	wayland_keys_wait(timeout_ms);
	read_hotkeys(hotkeys);
	do {
		event = wayland_keys_take(hotkeys, KEY_COUNT);
		act_on(event.pressed, event.focus_lost);
	} while (event.pressed);
}

/* Returns if the server cannot be reached, or is gone. */
static void serve_x11(void)
{
	struct x11_keys *keys = x11_keys_create(&x11_display);
	struct x11_update event = { 0 };

	display_set_x_server_is_direct(keys && x11_keys_server_is_direct(keys));
	while (keys && !event.server_gone) {
		struct hotkey hotkeys[KEY_COUNT];
		uint32_t windows[X11_KEYS_WINDOWS_MAX];
		size_t count = list_x11_windows(windows);

		/* In the middle of a rebuild there is no swapchain, and yet the window is there. */
		if (count)
			x11_keys_follow(keys, windows, count);
		read_hotkeys(hotkeys);
		x11_keys_wait(keys, REFRESH_MS, hotkeys, KEY_COUNT, &event);
		focused_x11_window = event.focused_window;
		if (atomic_exchange(&is_hidden, event.is_hidden) != event.is_hidden)
			analyzer_wake();
		act_on(event.pressed, event.focus_lost);
		/* A game may have windows of both kinds, as with a launcher. */
		serve_wayland(0);
	}
	focused_x11_window = 0;
	x11_keys_destroy(keys);
}

static void run_keys(void)
{
	uint32_t windows[X11_KEYS_WINDOWS_MAX];

	thread_own_descriptors();
	while (!list_x11_windows(windows))
		serve_wayland(4 * REFRESH_MS);
	serve_x11();
	while (wayland_seats_were_used())
		serve_wayland(4 * REFRESH_MS);
	wayland_keys_refuse();
}

void keys_prepare(void)
{
	static char name_copy[PATH_MAX], authority_copy[PATH_MAX], host_copy[HOST_NAME_MAX + 1];
	const char *name = secure_getenv("DISPLAY"), *authority = secure_getenv("XAUTHORITY"),
			   *home = secure_getenv("HOME"), *host = secure_getenv("XAUTHLOCALHOSTNAME");
	struct text name_text = TEXT_ON(name_copy), authority_text = TEXT_ON(authority_copy);

	if (!name || !*name)
		return;
	text_add(&name_text, name);
	if (authority)
		text_add(&authority_text, authority);
	else if (home)
		text_format(&authority_text, "%s/.Xauthority", home);
	if (host)
		TEXT_COPY_PLAIN(host_copy, host);
	x11_display = (struct x11_display){ name_copy, authority_copy, host ? host_copy : NULL };
}

void keys_start(void)
{
	if (!(x11_display.name || wayland_seats_were_used()) || !thread_start("culprit-keys", run_keys, "every hotkey"))
		wayland_keys_refuse();
}
