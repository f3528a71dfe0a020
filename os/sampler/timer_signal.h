/* The signal that CPU-time timers send, and the snapshots that its handler takes. There is one for the
 * process. The sampler's thread only. */
#pragma once

#include "os/sampler/sink.h"

/* Room for the snapshots, which must be there before a claim. False if out of memory. */
bool timer_signal_reserve(void);
/* Installs the handler on a signal that the game neither handles nor ignores. 0 if there is none. */
int timer_signal_claim(int64_t period_ns);
/* False once the game has set an action of its own. */
bool timer_signal_is_ours(int number);
/* Discards the signal wherever it is pending. Timers that sent one must be set again. */
void timer_signal_discard(int number);
/* Once no timer is left: discards it and restores its default action, unless the game has taken it. */
void timer_signal_release(int number);

/* Whether the handler would be able to copy stacks. */
bool timer_signal_can_copy(void);
/* Passes on the snapshots taken before the sink's time, oldest first. */
void timer_signal_drain(struct sink *sink);
