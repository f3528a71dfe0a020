/* A run's events other than frames, as the HTML page and the trace show them. The strings are untrusted. */
#pragma once

#include "cli/model/loaded_run.h"

/* Returns the time that the run covers. For a part of a run, that is the time of its frames. */
struct range run_events_range(const struct loaded_run *run);

/* An object that the caller owns; NULL if memory ran out or the recording can no longer be read.
 *   stretches  [{ kind: "segment", "scene" or "episode", name, from, to }], in seconds and cut to the range
 *   moments    The `message`, `capture` and `crash` events in the range, and the scenes' settling
 *   snapshots  The census's snapshots in the range
 *   map        The last `map` event, if any
 *   ranking    The census's last ranking or, failing that, its last growth, if any
 * The last two are about the whole run, so a part of one has neither. */
json_t *run_events_read(const struct loaded_run *run);
