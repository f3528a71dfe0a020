/* The implementation of include/culprit.h. The game's threads never allocate, lock or wait in it. Notes wait in the
 * intake, up to a bound for each kind, from the moment the game finds the library. */
#pragma once

#include <stdint.h>

/* Returns the table that the exported symbol gives to the game, or NULL if no thread key is left. */
const struct culprit_table *api_table(void);

/* Counts an allocation in the calling thread's open zones, if it has any. */
void api_count_allocation(uint64_t bytes);
