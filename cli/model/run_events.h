/* The course of a run apart from its frames, as the page and the trace show it. Its strings are untrusted. */
#pragma once

#include "cli/model/loaded_run.h"

/* The time that the subject covers: that of its frames, if it is a part of a run. */
struct range run_events_range(const struct loaded_run *run);

/* An object that the caller owns; NULL if memory ran out or the recording can no longer be read.
 *   stretches  [{ kind: "segment", "scene" or "episode", name, from, to }], in seconds and cut to the range
 *   moments    The `message`, `capture` and `crash` events in the range, and the scenes' settling
 *   snapshots  The census's snapshots in the range
 *   map        The last `map` event, if any
 *   ranking    The census's last ranking or, failing that, its last growth, if any
 * The last two are about the whole run, so a part of one has neither. */
json_t *run_events_read(const struct loaded_run *run);
