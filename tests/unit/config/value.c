#include <X11/keysym.h>
#include <string.h>

#include "config/describe.h"
#include "config/options.h"
#include "tests/unit/config/fixture.h"

static char description[CONFIG_DESCRIPTION_BYTES];

static void describe(void)
{
	struct text text = TEXT_ON(description);

	config_describe(&config, &text);
	assert_false(text.cut);
}

TEST(each_spelling_gives_a_value_that_is_described_and_read_back)
{
	static const char *const cases[][2] = {
		{ "Position = Bottom Right", "position = bottom-right\n" },
		{ "slow-ms = 16,67 ms", "slow_ms = 16.67\n" },
		{ "slow_ms = 0", "slow_ms = auto\n" },
		{ "summary_s = off", "summary_s = never\n" },
		{ "scale = 150%", "scale = 1.5\n" },
		{ "opacity = 0,125", "opacity = 0.125\n" },
		{ "opacity = -0", "opacity = 0\n" },
		{ "opacity = 0.30000000000000004", "opacity = 0.30000000000000004\n" },
		{ "gpu_timing", "gpu_timing = on\n" },
		{ "gpu_timing = No", "gpu_timing = off\n" },
		{ "output_dir = None", "output_dir = none\n" },
		{ "output_dir = false", "output_dir = none\n" },
		{ "output_dir = //a/./b/", "output_dir = /a/b\n" },
		{ "font = '/a \"b\" #c '", "font = '/a \"b\" #c '\n" },
		{ "key_mode = shift_r + f12", "key_mode = Shift_R+F12\n" },
		{ "key_mode = control+ALT+P", "key_mode = Ctrl+Alt+p\n" },
		{ "key_mode = ctrl_l+/", "key_mode = Control_L+slash\n" },
		{ "key_mode = xf86audiomute", "key_mode = XF86AudioMute\n" },
		{ "key_mode = 0", "key_mode = 0\n" },
		{ "fps_limit = 60 FPS + 59.94 + off", "fps_limit = 60+59.94+0\n" },
		{ "fps_limit = 0 / 144Hz", "fps_limit = 0/144\n" },
		{ "fps_limit=60,30,0", "fps_limit = 60+30+0\n" },
		{ "fps_limit = 60, unlimited", "fps_limit = 60+0\n" },
		{ "rows = gpu_load + cpu_busiest", "rows = gpu+core\n" },
		{ "deny = \"My Game\" + 'vlc', mpv", "deny = \"My Game+vlc+mpv\"\n" },
		{ "deny = \"mpv\",\"vlc\"", "deny = mpv+vlc\n" },
		{ "deny = mpv + vlc; players", "deny = mpv+vlc\n" },
		{ "deny = \" mpv \" + \"'vlc'\"", "deny = mpv+vlc\n" },
		{ "deny = off,", "deny = none\n" },
		{ "font = “/a' #\"b”", "font = “/a' #\"b”\n" },
		{ "font = '/a\u00A0'", "font = \"/a\u00A0\"\n" },
		{ "fps_limit = 0.0", "fps_limit = 0\n" },
		{ "key_mode = none", "key_mode = none\n" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		load(cases[i][0]);
		describe();
		if (!strstr(description, cases[i][1]))
			fail_msg("%s gave\n%s", cases[i][0], description);

		struct config first = config;

		load(description);
		for (size_t j = 0; j < option_count; j++)
			assert_false(option_differs(&options[j], &first, &config));
	}
}

TEST(a_hotkey_holds_unshifted_keysyms)
{
	load("key_mode = Shift+Control_R+A");
	assert_int_equal(config.key_mode.count, 3);
	assert_int_equal(config.key_mode.keysyms[0], XK_Shift_L | HOTKEY_EITHER_SIDE);
	assert_int_equal(config.key_mode.keysyms[1], XK_Control_R);
	assert_int_equal(config.key_mode.keysyms[2], XK_a);
}

TEST(a_check_says_why_a_value_is_refused)
{
	static const char *const cases[][2] = {
		{ "opacity=80", "it takes a number from 0 to 1" },
		{ "opacity=nan", "opacity cannot be \"nan\"" },
		{ "scale=-1", "from 0.25 to 8, or auto" },
		{ "slow_ms=1,000", "thousands or decimals" },
		{ "slow_ms=2 s", "slow_ms cannot be" },
		{ "slow_ms=off", "slow_ms cannot be" },
		{ "trace=-1", "it takes on or off" },
		{ "trace=", "trace needs a value" },
		{ "font=~other/a.ttf", "are expanded" },
		{ "key_mode=Shift+F99", "no key is called \"F99\"" },
		{ "key_mode=Shift++", "called plus" },
		{ "key_mode=a+b+c+d+e", "too many keys" },
		{ "fps_limit=30,60", "write + or a point" },
		{ "fps_limit=30/60+90", "just two limits" },
		{ "fps_limit=59,94+29,97", "write + or a point" },
		{ "deny=mpv+/usr/bin/vlc", "without its folder" },
		{ "fps_limit=60+", "fps_limit cannot be" },
		{ "fps_limit=0.5", "from 1 to 10000" },
		{ "fps_limit=1+2+3+4+5+6+7+8+9", "up to 8" },
		{ "mdoe=full", "did you mean mode?" },
	};
	char buffer[512];
	struct text problem = TEXT_ON(buffer);

	assert_true(config_check("font=/a,b", &problem) && config_check("trace", &problem));
	assert_string_equal(buffer, "");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		problem = TEXT_ON(buffer);
		if (config_check(cases[i][0], &problem) || !strstr(buffer, cases[i][1]))
			fail_msg("%s gave '%s'", cases[i][0], buffer);
	}
}

TEST(a_path_that_would_be_cut_is_refused)
{
	char assignment[PATH_MAX] = "font=", buffer[512];
	struct text problem = TEXT_ON(buffer);

	memset(assignment + 5, 'a', sizeof(assignment) - 6);
	assert_false(config_check(assignment, &problem));
	assert_non_null(strstr(buffer, "must be under"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(each_spelling_gives_a_value_that_is_described_and_read_back),
		IN_FOLDER(a_hotkey_holds_unshifted_keysyms),
		IN_FOLDER(a_check_says_why_a_value_is_refused),
		IN_FOLDER(a_path_that_would_be_cut_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
