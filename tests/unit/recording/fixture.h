/* Each test runs in a new, empty working directory. */
#pragma once

#include "recording/read/decode.h"
#include "recording/read/reader.h"
#include "tests/unit/recording/examples.h"
#include "tests/unit/unit.h"

/* Where a sample_run("game") is recorded, in output_dir "out". */
#define RUN_FOLDER "out/game/2023-11-14_22-13-20"

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

struct recording *record_game(const char *game);
void write_file(const char *path, const char *content);
/* Valid until the next call. */
const char *read_file(const char *path);
/* The number of lines logged since the last call. The last of them is left in `last_problem`. */
int take_problems(void);
extern char last_problem[];

/* Compares an event with JSON that is written with single quotes. Numbers must agree in value alone. */
void assert_json(const json_t *actual, const char *expected);

/* The members of a summary whose frames were all play. */
#define ALL_PLAY "'slowdown_count':0,'outside_play':{'frames':0,'loading_s':0,'away_s':0,'frozen_s':0}"
