/* Splits hardware counters into groups ("turns") that are gathered one at a time. Each group fits in one pass, since a
 * second pass would run the game's work twice. */
#pragma once

#include "counters/choice.h"

#define TURN_NEVER UINT32_MAX

/* Returns whether the counters with these indices can be gathered together in one pass. */
typedef bool (*turn_fits)(const void *context, const uint32_t *indices, uint32_t count);

/* Sets turns[i] to the first turn that has room for counter i, or to TURN_NEVER if the counter does not fit even alone.
 * `count` is at most HARDWARE_COUNTERS_MAX. Returns the number of turns. */
uint32_t counter_passes_split(const uint32_t *indices, uint32_t count, turn_fits fits, const void *context,
                              uint32_t *turns);
