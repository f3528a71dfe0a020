#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "config/ini_file.h"
#include "tests/unit/config/fixture.h"

TEST(with_no_file_the_defaults_hold_in_silence)
{
	load_for(NULL);
	assert_int_equal(config.mode, MODE_FPS);
	assert_true(config.opacity == 0.8 && config.summary_s == 60 && config.scale == 0 && config.slow_ms == 0);
	assert_string_equal(config.font, "");
	assert_string_equal(config.output_dir, in_folder("/.local/state/culprit"));
	assert_int_equal(config.key_mode.count, 2);
}

TEST(a_file_as_people_type_it_reads_as_a_clean_one)
{
	static const char *const files[] = {
		"mode=full\nopacity=0.5\ntrace=1\n",
		"\uFEFFmode = full\r\nopacity = 0.5\r\ntrace = on\r\n",
		"mode = full\ropacity = 0.5\rtrace",
		" [ Culprit ] ; all games\n  MODE\t=\tFull  \n\t  Opacity : 0,5\n    Trace = YES",
		"mode = full # a = b\nopacity = .5; half\ntrace# on: yes\n; mode = off\n  # mode = off\n",
		"mode = \"full\" # it's \"best\"\nopacity = '0,5';\ntrace = “true”\n",
		"\u00A0mode\u00A0=\u00A0full\u00A0\nopacity = 50 %\ntrace\n",
		"mode = off\nmode = full\nopacity = 0.5\n\n\ntrace = off\ntrace\n",
	};

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		load(files[i]);
		assert_true(config.mode == MODE_FULL && config.opacity == 0.5 && config.trace);
		assert_int_equal(problem_count(), 0);
	}
}

TEST(long_lines_headings_and_values_are_read_whole)
{
	char buffer[16384], game[201] = { 0 }, path[3001] = { 0 };
	struct text text = TEXT_ON(buffer);

	memset(game, 'g', sizeof(game) - 1);
	memset(path, 'p', sizeof(path) - 1);
	path[0] = '/';
	text_format(&text, "#%3000s\n[game %s]\nfont%500s %s\n[game %sx]\nfont = /other\n", "mode=off", game, "=", path,
	            game);
	text_format(&text, "%s = 1\n", path);
	save(buffer);
	load_for(game);
	assert_string_equal(config.font, path);
	assert_int_equal(config.mode, MODE_FPS);
	assert_one_problem(":6: there is no option \"/ppp");
}

TEST(a_path_may_hold_comment_marks)
{
	load("font = /fonts/c#;1.ttf ; mine\noutput_dir = \"/disk #2 ; b\" # \"new\"\n");
	assert_string_equal(config.font, "/fonts/c#;1.ttf");
	assert_string_equal(config.output_dir, "/disk #2 ; b");
}

TEST(precedence_ignores_the_order_of_sections)
{
	setenv("CULPRIT_CONFIG", "scale=4", 1);
	load("slow_ms=1\n[game q*E.EXE]\nscale=3\nsummary_s=3\n[game doom]\nslow_ms=9\n[culprit]\nscale=2\nsummary_s=2\n");
	assert_true(config.slow_ms == 1 && config.summary_s == 3 && config.scale == 4);
	load_for("DOOM.exe");
	assert_true(config.slow_ms == 9 && config.summary_s == 2);
	load_for("doom2");
	assert_true(config.slow_ms == 1);
	load_for(NULL);
	assert_true(config.slow_ms == 1 && config.summary_s == 2);
}

TEST(the_environment_is_a_list_parted_by_commas)
{
	setenv("CULPRIT_CONFIG", " opacity=0,5,font=/a\\,b #1,, Trace ,mode=ful,", 1);
	load("mode = off\n");
	assert_true(config.opacity == 0.5 && config.trace && config.mode == MODE_OFF);
	assert_string_equal(config.font, "/a,b #1");
	assert_one_problem("CULPRIT_CONFIG: mode cannot be \"ful\"");
}

TEST(a_mistake_gets_one_line_and_loses_nothing_else)
{
	static const char *const cases[][2] = {
		{ "mode = ful", "culprit.ini:2: mode cannot be \"ful\"; it takes off, fps or full" },
		{ "mode", ":2: mode needs a value" },
		{ "font = # none", ":2: font needs a value" },
		{ "font = \"/a", "the quote is not closed" },
		{ "opactiy = 1", "did you mean opacity?" },
		{ "colour = red", "the options are mode, rows" },
		{ "background_alpha=0.4", "in place of MangoHud's, use opacity" },
		{ "gpu_junction_temp", "as in rows=mangohud+junction" },
		{ "deny = mpv;vlc", "could part a list or begin a comment" },
		{ "fps_limit = 60;30", "could part a list or begin a comment" },
		{ "= 1", "there is no option \"\"" },
		{ "mode off", "is not of the form key = value" },
		{ "[quake]\nmode = off\nnonsense", ":2: \"[quake]\" is neither [culprit] nor [game NAME]" },
		{ "[game quake\nmode = off", "is neither" },
		{ "[game doom]\nmode = 3", ":3: mode cannot be" },
		{ "mode = \033[2J", "\"\uFFFD[2J\"" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char buffer[256];
		struct text text = TEXT_ON(buffer);

		text_format(&text, "mode = full\r\n%s\n[culprit]\ntrace\n", cases[i][0]);
		load(buffer);
		assert_one_problem(cases[i][1]);
		assert_true(config.mode == MODE_FULL && config.trace);
	}
}

TEST(a_flood_of_mistakes_is_cut_short)
{
	char buffer[4096];
	struct text text = TEXT_ON(buffer);

	for (int i = 0; i < 200; i++)
		text_format(&text, "key%d = 1\n", i);
	text_add(&text, "trace\n");
	load(buffer);
	assert_int_equal(problem_count(), 21);
	assert_true(config.trace);
}

TEST(what_is_not_a_text_file_is_refused_by_name)
{
	setenv("CULPRIT_CONFIG_FILE", "given", 1);
	load_for(NULL);
	assert_one_problem("/given: not read: CULPRIT_CONFIG_FILE names a file that does not exist");
	save_bytes("given", "\xFF\xFEt\0r\0", 6);
	load_for(NULL);
	assert_one_problem("UTF-16");
	save_bytes("given", "\0t\0r", 4);
	load_for(NULL);
	assert_one_problem("UTF-16");
	save_bytes("given", "trace\n\0", 7);
	load_for(NULL);
	assert_one_problem("NUL bytes");
	assert_int_equal(truncate("given", INI_FILE_BYTES_MAX + 1), 0);
	load_for(NULL);
	assert_one_problem("larger than 1 MiB");
	assert_true(unlink("given") == 0 && mkfifo("given", 0600) == 0);
	load_for(NULL);
	assert_one_problem("not a regular file");
	assert_true(unlink("given") == 0 && mkdir("given", 0700) == 0);
	load_for(NULL);
	assert_one_problem("it is a folder");
}

TEST(a_missing_home_matters_only_to_what_needs_it)
{
	unsetenv("HOME");
	load("");
	assert_one_problem("needs HOME");
	assert_string_equal(config.output_dir, "");
	load("output_dir = /runs");
	assert_string_equal(config.output_dir, "/runs");
}

TEST(scrambled_files_leave_the_options_in_range)
{
	static const char *const pieces[] = { "mode", "font", "opacity", "key_mode", "=",  "=", "\n",   "\n",   "\r",
		                                  "[",    "]",    "game ",   "*",        "\"", "“", "#",    ";",    " ",
		                                  "+",    ",",    "1",       "%",        "~",  "/", "\xC2", "Shift" };
	unsigned seed = 1;

	for (int round = 0; round < 300; round++) {
		char buffer[512];
		struct text text = TEXT_ON(buffer);

		for (int i = 0; i < 40; i++)
			text_add(&text, pieces[rand_r(&seed) % COUNT_OF(pieces)]);
		load(buffer);
		problem_count();
		assert_true(config.opacity >= 0 && config.opacity <= 1 && config.key_mode.count <= HOTKEY_KEYS_MAX);
		assert_true(config.font[0] == '\0' || config.font[0] == '/');
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(with_no_file_the_defaults_hold_in_silence),
		IN_FOLDER(a_file_as_people_type_it_reads_as_a_clean_one),
		IN_FOLDER(long_lines_headings_and_values_are_read_whole),
		IN_FOLDER(a_path_may_hold_comment_marks),
		IN_FOLDER(precedence_ignores_the_order_of_sections),
		IN_FOLDER(the_environment_is_a_list_parted_by_commas),
		IN_FOLDER(a_mistake_gets_one_line_and_loses_nothing_else),
		IN_FOLDER(a_flood_of_mistakes_is_cut_short),
		IN_FOLDER(what_is_not_a_text_file_is_refused_by_name),
		IN_FOLDER(a_missing_home_matters_only_to_what_needs_it),
		IN_FOLDER(scrambled_files_leave_the_options_in_range),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
