/* Splits hardware counters into turns that each fit one pass, since a second pass would run the game's work twice. */
#pragma once

#include "counters/choice.h"

#define TURN_NEVER UINT32_MAX

/* Whether the counters with those indices can be gathered together in one pass. */
typedef bool (*turn_fits)(const void *context, const uint32_t *indices, uint32_t count);

/* Gives each of at most HARDWARE_COUNTERS_MAX the first turn that has room, or TURN_NEVER if it does not fit even
 * alone. Returns the number of turns. */
uint32_t counter_passes_split(const uint32_t *indices, uint32_t count, turn_fits fits, const void *context,
                              uint32_t *turns);
