/* The layer's end of include/culprit.h. The game's threads never allocate, lock or wait in it. */
#pragma once

#include "core/input/note.h"
#include "core/stats/resource_counts.h"

/* For the exported symbol, which hands it out. */
const struct culprit_table *api_table(void);

/* One thread. The oldest note. False if there is none, and also once in every few thousand calls, so that a loop over
 * it ends during a flood. Notes wait here, up to a bound for each kind, from the moment the game finds the layer. */
bool api_take_note(struct note *note);
/* Any thread. The notes, zones and names that found no room since the last call. */
uint32_t api_take_dropped(void);

/* For the calling thread's open zones, if it has any. */
void api_count_allocation(uint64_t bytes);

/* Any thread. Appends the game's named sizes and pools, as far as there is room. */
void api_add_sizes(struct resource_counts *counts);

/* Any thread. The GPU's busy time in the latest timed frame, or ABSENT. */
void api_set_gpu_ns(int64_t busy_ns);
/* Any thread. Whether the game has ever asked for it. */
bool api_wants_gpu_time(void);
