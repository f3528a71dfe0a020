#include "config/sides.h"

#include <string.h>

#include "config/describe.h"
#include "config/switches.h"
#include "tests/unit/config/fixture.h"

static struct ab_switch switch_named(const char *name)
{
	int place = switches_find(name);

	assert_true(place >= 0);
	return config.switches[place];
}

static const char *description(void)
{
	static char buffer[CONFIG_DESCRIPTION_BYTES];
	struct text text = TEXT_ON(buffer);

	config_describe(&config, &text);
	return buffer;
}

TEST(each_switch_has_its_own_last_word_in_any_case)
{
	load("Switch.Fog\nswitch.rain = on\n[game quake]\nSWITCH.RAIN = AB\n[game doom]\nswitch.fog = off\nswitch.imps\n");
	assert_int_equal(problem_count(), 0);
	assert_true(switch_named("fog").on);
	assert_true(switch_named("Rain").is_ab);
	assert_true(switches_find("imps") < 0);
	assert_non_null(strstr(description(), "switch.Fog = on\nswitch.rain = ab\n"));
}

TEST(an_edit_adds_and_removes_a_switch_and_a_bad_value_keeps_the_old)
{
	load("switch.fog\nswitch.rain\n");
	save("switch.fog = perhaps\nswitch.schnée = yes\n");
	assert_true(config_reload(source, &config));
	assert_one_problem("it takes on, off or ab");
	assert_true(switch_named("fog").on);
	assert_false(switch_named("rain").on);
	assert_true(switch_named("schnée").on);
}

TEST(the_options_under_test_change_together_and_are_still_described_as_typed)
{
	char buffer[256];
	struct text text = TEXT_ON(buffer);

	load("mode = Off / full\nfps_limit = 60/90\ncache_die = ab\none_per_core\nswitch.rain = ab\n");
	assert_true(sides_differ(&config));
	assert_true(config.mode == MODE_OFF && !config.cache_die.on && config.one_per_core.on && !switch_named("rain").on);
	sides_take(&config, true);
	assert_true(config.mode == MODE_FULL && config.cache_die.on && config.one_per_core.on && switch_named("rain").on);
	assert_int_equal((int)fps_limits_in_force(&config.fps_limit), 90);
	assert_non_null(strstr(description(), "mode = off/full\n"));
	assert_int_equal(sides_describe(&config, false, &text), 4);
	assert_string_equal(buffer, "mode=off, fps_limit=60, cache_die=off, switch.rain=off");
	load("mode = full\nfps_limit = 60+90\ncache_die\n");
	assert_false(sides_differ(&config));
}

TEST(bad_names_and_sides_are_refused_with_the_reason)
{
	static const char *const cases[][2] = {
		{ "switch. = on", "a switch cannot be named" },
		{ "switch.a\033b", "a switch cannot be named" },
		{ "switch.0123456789012345678901234567890123456789012345678", "1 to 48 bytes" },
		{ "switch_fog", "is written switch.NAME" },
		{ "mode = off/", "two joined by /" },
		{ "mode = off/fps/full", "two joined by /" },
		{ "trace = ab", "it takes on or off" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		load(cases[i][0]);
		assert_one_problem(cases[i][1]);
	}
}

TEST(a_name_past_the_limit_is_refused_and_the_others_stay)
{
	char buffer[1024];
	struct text text = TEXT_ON(buffer);

	for (size_t i = option_count - option_first_switch; i <= SWITCHES_MAX; i++)
		text_format(&text, "switch.s%zu\n", i);
	load(buffer);
	assert_one_problem("no room for switch.s32: a run can name 32 switches");
	assert_true(switch_named("s31").on);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(each_switch_has_its_own_last_word_in_any_case),
		IN_FOLDER(an_edit_adds_and_removes_a_switch_and_a_bad_value_keeps_the_old),
		IN_FOLDER(the_options_under_test_change_together_and_are_still_described_as_typed),
		IN_FOLDER(bad_names_and_sides_are_refused_with_the_reason),
		IN_FOLDER(a_name_past_the_limit_is_refused_and_the_others_stay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
