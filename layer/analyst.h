/* The thread that turns what the hooks and the thread watch see into findings, for the scribe and the painter. */
#pragma once

#include "layer/session.h"

/* Returns when the game exits, or if out of memory. */
void analyst_run(void);

/* Any thread; neither waits. */

/* Returns a ticket for scribe_await. */
uint32_t analyst_ask(enum request request);
/* For a change of options. */
void analyst_wake(void);
