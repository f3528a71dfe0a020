/* Measures how long another thread has made no progress. The analyzer polls it in each round. */
#pragma once

#include "base/macros.h"
#include "base/units.h"

/* A pause between polls counts for this much at most. A longer pause may mean that the whole process was stopped. */
#define WATCHDOG_PAUSE_MAX_NS (250 * NS_PER_MS)

/* Starts zeroed. */
struct watchdog {
	int64_t progress, polled_ns, stuck_ns;
};

/* Returns for how long `progress` has had this value. */
static inline int64_t watchdog_poll(struct watchdog *watchdog, int64_t progress, int64_t now_ns)
{
	int64_t stuck_ns = watchdog->stuck_ns + MIN(now_ns - watchdog->polled_ns, WATCHDOG_PAUSE_MAX_NS);

	*watchdog = (struct watchdog){ progress, now_ns, progress == watchdog->progress ? stuck_ns : 0 };
	return watchdog->stuck_ns;
}
