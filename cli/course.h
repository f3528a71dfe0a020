/* The course of a run apart from its frames, as the page and the trace show it. Its strings are untrusted. */
#pragma once

#include "cli/subject.h"

/* The time that the subject covers: that of its frames, if it is a part of a run. */
struct range course_range(const struct subject *subject);

/* An object that the caller owns; NULL if memory ran out or the recording can no longer be read.
 *   stretches  [{ kind: "segment", "scene" or "episode", name, from, to }], in seconds and cut to the range
 *   moments    The `message`, `capture` and `crash` events in the range, and the scenes' settling
 *   snapshots  The census's snapshots in the range
 *   map        The last `map` event, if any
 *   ranking    The census's last ranking or, failing that, its last growth, if any
 * The last two are about the whole run, so a part of one has neither. */
json_t *course_read(const struct subject *subject);
/* Whether a `census` event tells of later growth than `held`, which may be NULL. */
bool course_replaces_growth(const json_t *census, const json_t *held);
