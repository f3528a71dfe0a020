#include "tests/unit/recording/fixture.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"

char last_problem[LOG_LINE_BYTES];
static char scratch[PATH_MAX];

int fixture_setup(__attribute__((unused)) void **state)
{
	struct text path = TEXT_ON(scratch);

	text_add(&path, P_tmpdir "/culprit-test-XXXXXX");
	setenv("TZ", "UTC", 1);
	tzset();
	take_problems();
	return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
	return remove(path);
}

int fixture_teardown(__attribute__((unused)) void **state)
{
	return nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

struct recording *record_game(const char *game)
{
	struct run_info run = sample_run(game);

	return recording_create("out", NULL, &run);
}

void write_file(const char *path, const char *content)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(content, file);
	assert_int_equal(fclose(file), 0);
}

const char *read_file(const char *path)
{
	static char content[256 * 1024];
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	content[fread(content, 1, sizeof(content) - 1, file)] = '\0';
	fclose(file);
	return content;
}

int take_problems(void)
{
	struct log_line line;
	int count = 0;

	for (; log_take(&line); count++)
		memcpy(last_problem, line.text, sizeof(line.text));
	return count;
}

static char *canonical(const char *json)
{
	json_t *value = json_loads(json, JSON_DECODE_INT_AS_REAL, NULL);
	char *dumped = json_dumps(value, JSON_SORT_KEYS | JSON_REAL_PRECISION(15));

	assert_non_null(dumped);
	json_decref(value);
	return dumped;
}

void assert_json(const json_t *actual, const char *expected)
{
	char buffer[4096];
	struct text quoted = TEXT_ON(buffer);
	char *dumped = json_dumps(actual, 0);

	assert_non_null(dumped);
	for (const char *byte = expected; *byte; byte++)
		text_add_bytes(&quoted, *byte == '\'' ? "\"" : byte, 1);

	char *left = canonical(dumped), *right = canonical(buffer);

	assert_string_equal(left, right);
	free(dumped);
	free(left);
	free(right);
}
