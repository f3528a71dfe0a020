#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/unit/config/fixture.h"

static bool reload(void)
{
	return config_reload(source, &config);
}

static bool edit(const char *text)
{
	save(text);
	return reload();
}

TEST(an_edit_applies_once)
{
	load("scale = 1\n");
	assert_false(reload());
	assert_true(edit("scale = 2\n"));
	assert_true(config.scale == 2);
	assert_false(reload());
	assert_false(edit("scale = 2,0 # the same\n"));
	assert_true(edit("# gone\n"));
	assert_true(config.scale == 0);
}

TEST(options_that_an_edit_does_not_change_are_left_alone)
{
	setenv("CULPRIT_CONFIG", "scale=3", 1);
	load("mode = off\n");
	config.mode = MODE_FULL;
	assert_true(edit("mode = off\nscale = 1\ntrace\n"));
	assert_true(config.mode == MODE_FULL && config.scale == 3 && config.trace);
}

TEST(a_save_in_two_steps_never_shows_the_defaults)
{
	load("mode = full\n");
	assert_false(edit(""));
	assert_false(edit("mode = full\n"));
	assert_int_equal(rename(INI, "backup"), 0);
	assert_false(reload());
	save_bytes("new", "mode = off\n", 11);
	assert_int_equal(rename("new", INI), 0);
	assert_true(reload());
	assert_int_equal(config.mode, MODE_OFF);
}

TEST(a_file_may_come_and_go)
{
	load_for("Quake");
	assert_true(edit("mode = full\n"));
	assert_int_equal(unlink(INI), 0);
	assert_false(reload());
	assert_true(reload());
	assert_int_equal(config.mode, MODE_FPS);
}

TEST(a_value_that_turns_bad_keeps_the_earlier_one)
{
	load("mode = off\n[game quake]\nmode = full\n");
	assert_false(edit("mode = off\n[game quake]\nmode = fulll\n"));
	assert_one_problem(":3: mode cannot be");
	save_bytes(INI, "\xFF\xFEm\0", 4);
	assert_false(reload());
	assert_one_problem("UTF-16");
	assert_int_equal(config.mode, MODE_FULL);
}

TEST(a_value_that_was_never_good_hides_no_edit)
{
	load("mode = off\n[game quake]\nmode = x\n");
	assert_one_problem("mode cannot be");
	assert_true(edit("mode = full\n[game quake]\nmode = x\n"));
	assert_int_equal(config.mode, MODE_FULL);
}

TEST(a_problem_is_told_once_while_it_lasts)
{
	load("mode = x\n");
	assert_one_problem(":1:");
	edit("trace\nmode = x\n");
	assert_int_equal(problem_count(), 0);
	edit("mode = off\n");
	edit("\n\nmode = x\n");
	assert_one_problem(":3:");
}

TEST(an_option_read_at_start_stays_and_says_so)
{
	load("output_dir = /a\n");
	assert_false(edit("output_dir = /b\n"));
	assert_one_problem("output_dir is read at start");
	assert_true(edit("output_dir = /b\ntrace\n"));
	assert_string_equal(config.output_dir, "/a");
	assert_false(edit("output_dir = /a/\ntrace\n"));
}

TEST(paths_stay_relative_to_where_the_game_started)
{
	setenv("CULPRIT_CONFIG_FILE", INI, 1);
	load("");
	assert_int_equal(chdir("/"), 0);
	setenv("HOME", "/elsewhere", 1);
	assert_true(edit("font = ./a.ttf\n"));
	assert_string_equal(config.font, in_folder("/a.ttf"));
	assert_true(edit("font = ~/b.ttf\n"));
	assert_string_equal(config.font, in_folder("/b.ttf"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(an_edit_applies_once),
		IN_FOLDER(options_that_an_edit_does_not_change_are_left_alone),
		IN_FOLDER(a_save_in_two_steps_never_shows_the_defaults),
		IN_FOLDER(a_file_may_come_and_go),
		IN_FOLDER(a_value_that_turns_bad_keeps_the_earlier_one),
		IN_FOLDER(a_value_that_was_never_good_hides_no_edit),
		IN_FOLDER(a_problem_is_told_once_while_it_lasts),
		IN_FOLDER(an_option_read_at_start_stays_and_says_so),
		IN_FOLDER(paths_stay_relative_to_where_the_game_started),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
