/* The ini file, CULPRIT_CONFIG and the names of keys. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "config/describe.h"
#include "config/exclusion.h"
#include "config/key_names.h"
#include "config/load.h"
#include "config/sides.h"
#include "tests/fuzz/fuzz.h"

static void load(const char *assignments, struct config *config, char description[CONFIG_DESCRIPTION_BYTES])
{
	struct text text = text_on(description, CONFIG_DESCRIPTION_BYTES);

	setenv("HOME", "/home/player", 1);
	setenv("CULPRIT_CONFIG_FILE", "options.ini", 1);
	setenv("CULPRIT_CONFIG", assignments, 1);

	struct config_source *source = config_source_create("quake.exe");

	config_load(source, config);
	config_source_destroy(source);
	config_describe(config, &text);
	CHECK(!text.cut);
	check_lines(description, text.length);
}

static void refuse(const char *problem)
{
	fail("what `culprit config` prints can be read back", problem);
}

static void use(struct config *config)
{
	char buffer[LOG_LINE_BYTES];
	struct text sides = TEXT_ON(buffer);

	exclusion_reason(&(struct program){ .name = "quake" }, &config->deny, &config->allow);
	sides_take(config, true);
	CHECK(sides_differ(config) == (sides_describe(config, true, &sides) > 0));
	check_plain(buffer);
	fps_limits_step(&config->fps_limit);

	double fps = fps_limits_in_force(&config->fps_limit);

	CHECK(fps == 0 || (fps >= FPS_LIMIT_LOWEST && fps <= FPS_LIMIT_HIGHEST));
	CHECK(hud_rows_list(&config->rows).count <= ROW_COUNT);
}

static void load_and_read_back(const char *assignments)
{
	static char first[CONFIG_DESCRIPTION_BYTES], second[CONFIG_DESCRIPTION_BYTES];
	struct config config;

	load(assignments, &config, first);
	use(&config);
	put_text("options.ini", first);
	log_divert(refuse);
	load("", &config, second);
	log_divert(check_plain);
	for (char *line = first, *again = second; line;) {
		const char *wanted = strsep(&line, "\n"), *read = strsep(&again, "\n");

		if (!read || strcmp(wanted, read) != 0)
			fail("what `culprit config` prints gives the same options", wanted);
	}
}

void fuzz_ini(struct input input)
{
	put_file("options.ini", input);
	load_and_read_back("");
}

void fuzz_environment(struct input input)
{
	put_text("options.ini", "");
	load_and_read_back(input.bytes);
}

void fuzz_key_names(struct input input)
{
	char buffer[LOG_LINE_BYTES], unused[1];
	struct text text = TEXT_ON(buffer), problem = TEXT_ON(unused);
	struct hotkey hotkey = { 0 }, again = { 0 };

	if (!key_names_parse(input.bytes, &hotkey, &text)) {
		CHECK(text.length > 0);
		check_plain(buffer);
		return;
	}
	key_names_describe(&hotkey, &text);
	check_plain(buffer);
	CHECK(key_names_parse(buffer, &again, &problem));
	CHECK(hotkey.count == again.count && memcmp(hotkey.keysyms, again.keysyms, sizeof(hotkey.keysyms)) == 0);
}
