/* What is kept of where a thread was seen: its kinds of wait, its usual sleep, and the files and locks that it was at.
 */
#pragma once

#include "core/history.h"

/* A sleep this short is a step in a polling loop, whoever takes it. */
#define POLL_SLEEP_NS (2 * NS_PER_MS)
#define DOING_WAITS (DOING_HANDOFFS | DOING(ACTIVITY_NAP))

/* Before the history moves on to the look. Returns what the thread is doing then. */
int sightings_take(struct history *history, const struct look *look, bool in_call);

/* The clue of that cause that was seen for longest in the stretch; NULL if there is none. */
const struct clue *sightings_clue(const struct history *history, enum cause cause, struct interval stretch);
