/* The ini file, CULPRIT_CONFIG and the names of keys. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "config/describe.h"
#include "config/exclusion.h"
#include "config/ini_file.h"
#include "config/key_names.h"
#include "config/load.h"
#include "config/sides.h"
#include "config/value.h"
#include "tests/fuzz/fuzz.h"

/* Works from /, or the scratch folder's random name would be in each relative path and would steer the fuzzer. */
static struct config_source *create_source_in_root(void)
{
	int scratch = open(".", O_RDONLY | O_CLOEXEC);

	CHECK(chdir("/") == 0);

	struct config_source *source = config_source_create("quake.exe");

	CHECK(fchdir(scratch) == 0);
	close(scratch);
	return source;
}

static void load(const char *assignments, struct config *config, char description[CONFIG_DESCRIPTION_BYTES])
{
	struct text text = text_on(description, CONFIG_DESCRIPTION_BYTES);

	unsetenv("XDG_CONFIG_HOME");
	unsetenv("XDG_STATE_HOME");
	setenv("HOME", "/home/player", 1);
	setenv("CULPRIT_CONFIG_FILE", "options.ini", 1);
	setenv("CULPRIT_CONFIG", assignments, 1);

	struct config_source *source = create_source_in_root();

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

static void check_same_lines(char *first, char *second)
{
	while (first) {
		const char *wanted = strsep(&first, "\n"), *read = strsep(&second, "\n");

		if (!read || strcmp(wanted, read) != 0)
			fail("what `culprit config` prints gives the same options", wanted);
	}
}

static void on_problem(void *is_own_text, __attribute__((unused)) int line, const char *problem)
{
	if (is_own_text)
		refuse(problem);
	check_plain(problem);
}

static void read_ini(struct input input, bool is_own_text, struct settings scopes[INI_SCOPE_COUNT])
{
	static const struct base_dirs dirs = { "/games", "/home/player", "/home/player/.config", "" };

	put_file("options.ini", input);
	ini_file_read(&(struct ini_request){ "options.ini", "quake", &dirs, on_problem, is_own_text ? scopes : NULL },
	              scopes);
}

/* Describes only the options that were set, since the defaults would take most of the time. */
static struct input describe_set(const struct settings *settings, char description[CONFIG_DESCRIPTION_BYTES])
{
	struct text text = text_on(description, CONFIG_DESCRIPTION_BYTES);

	for (size_t i = 0; i < option_count; i++) {
		if (settings->set[i]) {
			text_format(&text, "%s = ", options[i].key);
			value_describe(&options[i], &settings->values, &text);
			text_add(&text, "\n");
		}
	}
	return (struct input){ description, text.length };
}

void fuzz_ini(struct input input)
{
	static char first[CONFIG_DESCRIPTION_BYTES], second[CONFIG_DESCRIPTION_BYTES];
	static struct settings scopes[INI_SCOPE_COUNT];

	read_ini(input, false, scopes);
	read_ini(describe_set(&scopes[INI_EVERY_GAME], first), true, scopes);
	describe_set(&scopes[INI_EVERY_GAME], second);
	check_same_lines(first, second);
}

void fuzz_environment(struct input input)
{
	static char first[CONFIG_DESCRIPTION_BYTES], second[CONFIG_DESCRIPTION_BYTES];
	struct config config;

	put_text("options.ini", "");
	load(input.bytes, &config, first);
	use(&config);
	put_text("options.ini", first);
	log_divert(refuse);
	load("", &config, second);
	log_divert(check_plain);
	check_same_lines(first, second);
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
