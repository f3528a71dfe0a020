/* Tests wayland_keys with real keymaps, as a compositor sends them. */
#include "os/input/wayland_keys.h"

#include <dlfcn.h>
#include <linux/input-event-codes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "os/input/wayland_libraries.h"
#include "tests/unit/unit.h"

enum {
	SHIFT_F6 = 1,
	CONTROL_A = 2,
	CONTROL_6 = 4,
};

static const struct hotkey hotkeys[] = {
	{ { XKB_KEY_Shift_R, XKB_KEY_F6 }, 2 },
	{ { XKB_KEY_Control_L, XKB_KEY_a }, 2 },
	{ { XKB_KEY_Control_L, XKB_KEY_6 }, 2 },
};

static uint32_t take(void)
{
	return wayland_keys_take(hotkeys, COUNT_OF(hotkeys)).pressed;
}

static void send_keymap(size_t seat, const char *text)
{
	int file = memfd_create("keymap", MFD_CLOEXEC);
	size_t bytes = strlen(text) + 1;

	assert_int_equal(write(file, text, bytes), bytes);
	wayland_keys_push_keymap(seat, file, bytes);
	close(file);
	wayland_keys_push(seat, WAYLAND_KEYS_ALL_RELEASED, 0);
}

static void send_layout(size_t seat, const char *layout)
{
	struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_ENVIRONMENT_NAMES);
	struct xkb_keymap *keymap =
		xkb_keymap_new_from_names(context, &(struct xkb_rule_names){ .layout = layout }, XKB_KEYMAP_COMPILE_NO_FLAGS);

	assert_non_null(keymap);

	char *text = xkb_keymap_get_as_string(keymap, XKB_KEYMAP_FORMAT_TEXT_V1);

	send_keymap(seat, text);
	free(text);
	xkb_keymap_unref(keymap);
	xkb_context_unref(context);
}

static uint32_t type(uint32_t held, uint32_t key)
{
	wayland_keys_push(0, WAYLAND_KEY_PRESSED, held);
	wayland_keys_push(0, WAYLAND_KEY_PRESSED, key);
	wayland_keys_push(0, WAYLAND_KEY_RELEASED, key);
	wayland_keys_push(0, WAYLAND_KEY_RELEASED, held);

	uint32_t pressed = take();

	assert_int_equal(take(), 0);
	return pressed;
}

TEST(keys_go_by_the_layout)
{
	send_layout(0, "us");
	assert_int_equal(type(KEY_RIGHTSHIFT, KEY_F6), SHIFT_F6);
	assert_int_equal(type(KEY_LEFTSHIFT, KEY_F6), 0);
	assert_int_equal(type(KEY_LEFTCTRL, KEY_A), CONTROL_A);
	send_layout(0, "fr");
	assert_int_equal(type(KEY_LEFTCTRL, KEY_A), 0);
	assert_int_equal(type(KEY_LEFTCTRL, KEY_Q), CONTROL_A);
	assert_int_equal(type(KEY_LEFTCTRL, KEY_6), CONTROL_6);
	send_layout(0, "ru,us");
	assert_int_equal(type(KEY_LEFTCTRL, KEY_A), CONTROL_A);
}

TEST(a_key_held_as_the_focus_comes_counts_but_completes_nothing)
{
	send_layout(0, "us");
	wayland_keys_push(0, WAYLAND_KEY_FOUND_HELD, KEY_RIGHTSHIFT);
	wayland_keys_push(0, WAYLAND_KEY_FOUND_HELD, KEY_F6);
	wayland_keys_push(0, WAYLAND_KEY_RELEASED, KEY_F6);
	assert_int_equal(take(), 0);
	wayland_keys_push(0, WAYLAND_KEY_PRESSED, KEY_F6);
	assert_int_equal(take(), SHIFT_F6);
}

TEST(seats_do_not_share_keys)
{
	send_layout(0, "us");
	send_layout(1, "us");
	wayland_keys_push(1, WAYLAND_KEY_PRESSED, KEY_RIGHTSHIFT);
	assert_int_equal(type(KEY_W, KEY_F6), 0);
}

TEST(a_release_that_was_lost_leaves_no_key_stuck)
{
	send_layout(0, "us");
	wayland_keys_push(0, WAYLAND_KEY_PRESSED, KEY_RIGHTSHIFT);
	for (int i = 0; i < 2000; i++)
		wayland_keys_push(0, WAYLAND_KEY_PRESSED, KEY_W);
	wayland_keys_push(0, WAYLAND_KEY_RELEASED, KEY_RIGHTSHIFT);
	assert_int_equal(take(), 0);
	assert_int_equal(type(KEY_W, KEY_F6), 0);
	assert_int_equal(type(KEY_RIGHTSHIFT, KEY_F6), SHIFT_F6);
}

TEST(a_broken_keymap_turns_hotkeys_off_until_the_next)
{
	send_layout(0, "us");
	send_keymap(0, "xkb_keymap { xkb_keyc");
	assert_int_equal(type(KEY_RIGHTSHIFT, KEY_F6), 0);
	send_layout(0, "us");
	assert_int_equal(type(KEY_RIGHTSHIFT, KEY_F6), SHIFT_F6);
}

__attribute__((no_sanitize_address)) static bool remembers_key(uint8_t key)
{
	/* The linker's names. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
	extern uint8_t __bss_start[], _end[];
	const uint8_t message[] = { WAYLAND_SEATS_MAX - 1, WAYLAND_KEY_RELEASED, key + 8 };

	for (uintptr_t at = 0; at + sizeof(message) <= (uintptr_t)_end - (uintptr_t)__bss_start; at++)
		if (__bss_start[at] == message[0] && __bss_start[at + 1] == message[1] && __bss_start[at + 2] == message[2])
			return true;
	return false;
}

/* This test must come last, since wayland_keys_refuse is permanent. */
TEST(no_key_stays_in_memory)
{
	wayland_keys_push(WAYLAND_SEATS_MAX - 1, WAYLAND_KEY_RELEASED, KEY_Q);
	assert_true(remembers_key(KEY_Q));
	take();
	assert_false(remembers_key(KEY_Q));

	wayland_keys_push(WAYLAND_SEATS_MAX - 1, WAYLAND_KEY_RELEASED, KEY_Q);
	wayland_keys_refuse();
	wayland_keys_push(WAYLAND_SEATS_MAX - 1, WAYLAND_KEY_RELEASED, KEY_Q);
	assert_false(remembers_key(KEY_Q));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_go_by_the_layout),
		cmocka_unit_test(a_key_held_as_the_focus_comes_counts_but_completes_nothing),
		cmocka_unit_test(seats_do_not_share_keys),
		cmocka_unit_test(a_release_that_was_lost_leaves_no_key_stuck),
		cmocka_unit_test(a_broken_keymap_turns_hotkeys_off_until_the_next),
		cmocka_unit_test(no_key_stays_in_memory),
	};

	/* A game would have loaded this library already. */
	if (!dlopen("libwayland-client.so.0", RTLD_NOW) || !wayland_libraries_load())
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
