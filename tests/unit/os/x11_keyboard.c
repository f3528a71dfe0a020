#include "os/input/x11_keyboard.h"

#include <X11/keysym.h>

#include "base/macros.h"
#include "tests/unit/unit.h"

enum {
	LEFT_SHIFT = 8,
	RIGHT_SHIFT,
	F6,
	SIX,
	W,
	KEYPAD_END,
	END
};

static const uint32_t map[] = { XK_Shift_L, 0,    XK_Shift_R, 0,         XK_F6,   XK_F6,  XK_6,
	                            XK_End,     XK_w, XK_W,       XK_KP_End, XK_KP_1, XK_End, 0 };
static const struct hotkey hotkeys[] = {
	{ { XK_Shift_R, XK_F6 }, 2 },
	{ { XK_Shift_L | HOTKEY_EITHER_SIDE, XK_6 }, 2 },
	{ { 0 }, 0 },
	{ { XK_KP_1 }, 1 },
	{ { XK_End }, 1 },
};
static struct x11_keyboard keyboard;

static void start(void)
{
	x11_keyboard_release_all(&keyboard);
	x11_keyboard_set_map(&keyboard, LEFT_SHIFT, map, COUNT_OF(map), 2);
}

static uint32_t press(uint8_t keycode)
{
	return x11_keyboard_press(&keyboard, keycode, hotkeys, COUNT_OF(hotkeys));
}

TEST(a_hotkey_fires_once_for_each_press)
{
	start();
	assert_int_equal(press(RIGHT_SHIFT), 0);
	assert_int_equal(press(F6), 1);
	assert_int_equal(press(F6), 0);
	x11_keyboard_release(&keyboard, F6);
	assert_int_equal(press(F6), 1);
	x11_keyboard_release_all(&keyboard);
	assert_int_equal(press(F6), 0);
}

TEST(the_side_of_a_modifier_matters_only_if_it_is_named)
{
	start();
	press(LEFT_SHIFT);
	assert_int_equal(press(F6), 0);
	assert_int_equal(press(SIX), 2);
	start();
	press(RIGHT_SHIFT);
	assert_int_equal(press(SIX), 2);
	assert_int_equal(press(LEFT_SHIFT), 0);
}

TEST(other_keys_neither_hinder_nor_are_remembered)
{
	start();
	press(W);
	press(RIGHT_SHIFT);
	assert_false(keyboard.held[W]);
	assert_int_equal(press(F6), 1);
}

TEST(a_shifted_symbol_counts_only_if_no_key_has_it_unshifted)
{
	start();
	assert_int_equal(press(KEYPAD_END), 8);
	assert_int_equal(press(SIX), 0);
	assert_int_equal(press(END), 16);
}

TEST(a_new_keymap_replaces_the_old)
{
	static const uint32_t moved[] = { XK_End, XK_End };

	start();
	x11_keyboard_set_map(&keyboard, 255, moved, COUNT_OF(moved), 1);
	assert_int_equal(press(END), 0);
	assert_int_equal(press(255), 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hotkey_fires_once_for_each_press),
		cmocka_unit_test(the_side_of_a_modifier_matters_only_if_it_is_named),
		cmocka_unit_test(other_keys_neither_hinder_nor_are_remembered),
		cmocka_unit_test(a_shifted_symbol_counts_only_if_no_key_has_it_unshifted),
		cmocka_unit_test(a_new_keymap_replaces_the_old),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
