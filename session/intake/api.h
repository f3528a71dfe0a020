/* Culprit's end of include/culprit.h. The game's threads never allocate, lock or wait in it. Notes wait in the intake,
 * up to a bound for each kind, from the moment the game finds the library. */
#pragma once

#include <stdint.h>

/* For the exported symbol, which hands it out. */
const struct culprit_table *api_table(void);

/* For the calling thread's open zones, if it has any. */
void api_count_allocation(uint64_t bytes);
