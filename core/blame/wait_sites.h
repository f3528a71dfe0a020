/* What is kept of where a thread was seen: its kinds of wait, its usual sleep, and the files and locks that it was at.
 */
#pragma once

#include "core/blame/thread_state.h"

/* A sleep this short is a step in a polling loop, whoever takes it. */
#define POLL_SLEEP_NS (2 * NS_PER_MS)
#define ACTIVITIES_WAITS (ACTIVITIES_HANDOFFS | ACTIVITY_BIT(ACTIVITY_NAP))

/* Before the history moves on to the look. Returns what the thread is doing then. */
int wait_sites_add(struct thread_state *state, const struct thread_sample *sample, bool in_call);

/* The clue of that cause that was seen for longest in the stretch; NULL if there is none. */
const struct wait_site *wait_sites_find(const struct thread_state *state, enum cause cause, struct interval stretch);
