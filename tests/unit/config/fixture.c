#include "tests/unit/config/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"

struct config_source *source;
struct config config;

static char folder[PATH_MAX];

int fixture_enter(__attribute__((unused)) void **state)
{
	char made[] = "/tmp/culprit-config-XXXXXX";

	if (!mkdtemp(made) || chdir(made) != 0 || !getcwd(folder, sizeof(folder)))
		return -1;
	setenv("HOME", folder, 1);
	setenv("XDG_CONFIG_HOME", folder, 1);
	unsetenv("XDG_STATE_HOME");
	unsetenv("CULPRIT_CONFIG");
	unsetenv("CULPRIT_CONFIG_FILE");
	return mkdir("culprit", 0700);
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
	return remove(path);
}

/* A problem that the test did not expect fails it. */
int fixture_leave(__attribute__((unused)) void **state)
{
	config_source_destroy(source);
	source = NULL;
	return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || problem_count() ? -1 : 0;
}

void save_bytes(const char *path, const char *bytes, size_t count)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, count, file), count);
	assert_int_equal(fclose(file), 0);
}

void save(const char *text)
{
	save_bytes(in_folder("/" INI), text, strlen(text));
}

void load_for(const char *game)
{
	config_source_destroy(source);
	source = config_source_create(game);
	assert_non_null(source);
	config_load(source, &config);
}

void load(const char *text)
{
	save(text);
	load_for("Quake");
}

const char *in_folder(const char *rest)
{
	static char path[PATH_MAX];
	struct text text = TEXT_ON(path);

	text_format(&text, "%s%s", folder, rest);
	return path;
}

void assert_one_problem(const char *part)
{
	struct log_line line = { 0 };

	if (!log_take(&line) || !strstr(line.text, part))
		fail_msg("expected a problem with '%s', got '%s'", part, line.text);
	assert_int_equal(problem_count(), 0);
}

size_t problem_count(void)
{
	struct log_line line;
	size_t count = 0;

	while (log_take(&line))
		count++;
	return count;
}
