#include "os/input/wayland_keys.h"

#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/thread.h"
#include "os/input/wayland_libraries.h"
#include "os/input/x11_keyboard.h"

#define MESSAGES_MAX 512
/* Keys may fill only this much of the queue. The remainder is reserved for keymaps, which are not sent again. */
#define KEY_MESSAGES_MAX 384
/* Converts the kernel's key codes to XKB's, which equal X11's. */
#define KEYCODE_OFFSET 8
#define LEVELS 2

struct message {
	char *keymap; /* A mapping, which the consumer unmaps. NULL for a key. */
	uint32_t keymap_bytes;
	uint8_t seat, change, keycode;
};

static struct message messages[MESSAGES_MAX];
static struct ring ring = { .records = (unsigned char *)messages,
	                        .record_bytes = sizeof(messages[0]),
	                        .mask = MESSAGES_MAX - 1 };
static struct eventcount wakeup;
static _Atomic bool focus_lost, keys_missed, is_refused;
static bool has_unsent;

static struct x11_keyboard keyboards[WAYLAND_SEATS_MAX];

void wayland_keys_push(size_t seat, enum wayland_key_change change, uint32_t key)
{
	if (is_refused || key >= X11_KEYCODES - KEYCODE_OFFSET)
		return;
	if (ring.written - ring.read < KEY_MESSAGES_MAX)
		ring_push(&ring, &(struct message){ .seat = seat, .change = change, .keycode = key + KEYCODE_OFFSET });
	else
		keys_missed = true;
	has_unsent = true;
}

/* The keymap is passed as a mapping, since the keys thread cannot use the game's descriptors. */
void wayland_keys_push_keymap(size_t seat, int descriptor, uint32_t bytes)
{
	char *text = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);

	if (text != MAP_FAILED &&
	    !ring_push(&ring, &(struct message){ .keymap = text, .keymap_bytes = bytes, .seat = seat }))
		munmap(text, bytes);
	has_unsent = true;
}

void wayland_keys_push_focus_lost(void)
{
	focus_lost = true;
	has_unsent = true;
}

void wayland_keys_send(void)
{
	if (has_unsent)
		eventcount_notify(&wakeup);
	has_unsent = false;
}

void wayland_keys_wait(int timeout_ms)
{
	uint32_t sequence = eventcount_sequence(&wakeup);

	if (timeout_ms > 0 && !ring_peek(&ring) && !focus_lost)
		eventcount_wait(&wakeup, sequence, clock_now_ns() + timeout_ms * NS_PER_MS);
}

static void read_keymap(struct x11_keyboard *keyboard, const char *text, size_t bytes)
{
	struct xkb_keymap *keymap = xkb.keymap_new_from_buffer(xkb.context, text, strnlen(text, bytes),
	                                                       XKB_KEYMAP_FORMAT_TEXT_V1, XKB_KEYMAP_COMPILE_NO_FLAGS);

	memset(keyboard->keysyms, 0, sizeof(keyboard->keysyms));
	if (!keymap) {
		LOG_ONCE("hotkeys are off for a keyboard: libxkbcommon cannot read the compositor's keymap");
		return;
	}
	for (uint32_t keycode = 0; keycode < X11_KEYCODES; keycode++) {
		for (uint32_t column = 0; column < X11_KEYMAP_COLUMNS_MAX; column++) {
			const xkb_keysym_t *keysyms;

			if (xkb.keymap_key_get_syms_by_level(keymap, keycode, column / LEVELS, column % LEVELS, &keysyms) > 0)
				keyboard->keysyms[keycode][column] = keysyms[0];
		}
	}
	xkb.keymap_unref(keymap);
}

static uint32_t take_message(const struct message *message, const struct hotkey *hotkeys, size_t hotkey_count)
{
	struct x11_keyboard *keyboard = &keyboards[message->seat];

	if (message->keymap) {
		read_keymap(keyboard, message->keymap, message->keymap_bytes);
		munmap(message->keymap, message->keymap_bytes);
	} else if (message->change == WAYLAND_KEY_PRESSED) {
		return x11_keyboard_press(keyboard, message->keycode, hotkeys, hotkey_count);
	} else if (message->change == WAYLAND_KEY_FOUND_HELD) {
		x11_keyboard_press(keyboard, message->keycode, hotkeys, hotkey_count);
	} else if (message->change == WAYLAND_KEY_RELEASED) {
		x11_keyboard_release(keyboard, message->keycode);
	} else {
		x11_keyboard_release_all(keyboard);
	}
	return 0;
}

struct wayland_update wayland_keys_take(const struct hotkey *hotkeys, size_t hotkey_count)
{
	struct wayland_update update = { .focus_lost = atomic_exchange(&focus_lost, false) };

	for (const struct message *message; !update.pressed && (message = ring_peek(&ring));) {
		update.pressed = take_message(message, hotkeys, hotkey_count);
		messages[message - messages] = (struct message){ 0 };
		ring_release(&ring);
	}
	/* A key release may have been among the dropped events. */
	if (!ring_peek(&ring) && atomic_exchange(&keys_missed, false))
		for (size_t seat = 0; seat < WAYLAND_SEATS_MAX; seat++)
			x11_keyboard_release_all(&keyboards[seat]);
	return update;
}

void wayland_keys_refuse(void)
{
	is_refused = true;
	wayland_keys_take(NULL, 0);
}
