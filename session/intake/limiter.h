/* The frame limiter's wait. Each swapchain has its own pacer, which one thread at a time may use. Windows that are
 * presented in turn then fall due together, and the game's frame waits once. */
#pragma once

#include <stdbool.h>

#include "session/intake/pacer.h"

/* Call on the presenting thread, outside any timed call. Returns when the present is due. `is_alone` says that the
 * process has no other swapchain in use. */
void limiter_wait(struct pacer *pacer, int64_t interval_ns, bool is_alone);
