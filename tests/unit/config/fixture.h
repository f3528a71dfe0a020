/* Each test runs in an empty folder that is also its home, with the options' file at INI. */
#pragma once

#include "config/load.h"
#include "tests/unit/unit.h"

#define INI "culprit/culprit.ini"
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, fixture_enter, fixture_leave)

extern struct config_source *source;
extern struct config config;

int fixture_enter(void **state);
int fixture_leave(void **state);

void save_bytes(const char *path, const char *bytes, size_t count);
void save(const char *text);
/* Makes `source` anew, and loads `config` from it. */
void load_for(const char *game);
/* Saves the text and loads it for the game Quake. */
void load(const char *text);

/* Returns the test's folder followed by `rest`. The string is valid until the next call. */
const char *in_folder(const char *rest);
/* Checks that exactly one line was logged since the last call, and that it contains `part`. */
void assert_one_problem(const char *part);
/* Returns the number of lines logged since the last call. */
size_t problem_count(void);
