/* The doctor's checks, each of which prints its verdicts. */
#pragma once

#include "cli/doctor/trial.h"

#define NATIVE_BITS ((int)sizeof(void *) * CHAR_BIT)

void check_disabling(void);
/* Leaves in `trial` what a process of that word size found. False if none answered. */
bool check_layer(int bits, struct trial *trial);
/* The options, their faults and the output folder. `game` may be NULL. */
void check_options(const char *game);
/* `trial_32` is NULL if there was none. */
void check_libraries(const struct trial *native, const struct trial *trial_32);
void check_samplers(void);
void check_sensors(const struct trial *native);
