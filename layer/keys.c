#include "layer/keys.h"

#include <poll.h>

#include "base/thread.h"
#include "layer/analyst.h"
#include "layer/settings.h"
#include "os/x11_keys.h"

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

static const char *display_name;
static _Atomic uint32_t focused_window;

uint32_t keys_focused_window(void)
{
	return focused_window;
}

static size_t list_windows(uint32_t windows[X11_KEYS_WINDOWS_MAX])
{
	struct swapchain_walk walk = { 0 };
	size_t count = 0;

	pthread_rwlock_rdlock(&devices_lock);
	pthread_rwlock_rdlock(&swapchains_lock);
	for (const struct swapchain *swapchain; count < X11_KEYS_WINDOWS_MAX && (swapchain = swapchain_next(&walk));)
		if (swapchain->x11_window && (!count || windows[count - 1] != swapchain->x11_window))
			windows[count++] = swapchain->x11_window;
	pthread_rwlock_unlock(&swapchains_lock);
	pthread_rwlock_unlock(&devices_lock);
	return count;
}

static void act_on(uint32_t pressed)
{
	if (pressed & 1 << KEY_MODE) {
		settings_next_mode();
		analyst_wake();
	}
	if (pressed & 1 << KEY_RECORD)
		analyst_ask(REQUEST_RECORD_TOGGLE);
	if (pressed & 1 << KEY_CAPTURE)
		analyst_ask(REQUEST_CAPTURE);
	if (pressed & 1 << KEY_SEGMENT)
		analyst_begin_segment("");
	if (pressed & 1 << KEY_LIMIT) {
		settings_next_limit();
		analyst_wake();
	}
}

static void run_keys(void)
{
	static struct config config;
	uint32_t config_version = 0, windows[X11_KEYS_WINDOWS_MAX];
	struct x11_news news = { 0 };

	thread_own_descriptors();
	while (!list_windows(windows))
		poll(NULL, 0, 4 * REFRESH_MS);

	struct x11_keys *keys = x11_keys_create(display_name);

	while (keys && !news.server_gone) {
		size_t count = list_windows(windows);

		/* In the middle of a rebuild there is no swapchain, and yet the window is there. */
		if (count)
			x11_keys_follow(keys, windows, count);
		settings_refresh(&config, &config_version);

		const struct hotkey hotkeys[KEY_COUNT] = { config.key_mode, config.key_record, config.key_capture,
			                                       config.key_segment, config.key_limit };

		x11_keys_wait(keys, REFRESH_MS, hotkeys, KEY_COUNT, &news);
		focused_window = news.focused_window;
		act_on(news.pressed);
		if (news.focus_lost)
			analyst_ask(REQUEST_FOCUS_LOST);
	}
	x11_keys_destroy(keys);
}

void keys_start(const char *display)
{
	display_name = display;
	if (display)
		thread_start("culprit-keys", run_keys, "every hotkey");
}
