/* The doctor's checks, each of which prints its verdicts. */
#pragma once

#include "cli/doctor/trial.h"

#define NATIVE_BITS ((int)sizeof(void *) * CHAR_BIT)

void check_disabling(void);
/* Tries the layer in a process of that word size, and stores the result in `trial`. Returns false if there is none. */
bool check_layer(int bits, struct trial *trial);
/* Checks the options and the output folder. `game` may be NULL. */
void check_options(const char *game);
/* `trial_32` is NULL if no 32-bit trial ran. */
void check_libraries(const struct trial *native, const struct trial *trial_32);
void check_samplers(void);
void check_sensors(const struct trial *native);
