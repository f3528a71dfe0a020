/* Times the game's Vulkan calls, each thread into a log of its own. Nothing here allocates, formats or waits. */
#pragma once

#include "core/input/call.h"

struct call_log;

/* One call in progress, on the hook's stack. The hook may fill in `call` before it ends. */
struct timing {
	struct call_log *log; /* NULL if this call is not recorded. */
	struct call call;
	const char *function; /* A literal. */
};

/* Once, before any hook runs. False if it failed. */
bool calls_init(void);
/* Calls are recorded only while someone reads them. */
void calls_enable(bool enabled);

/* For a call that may block or run for long: reads the thread's CPU clock too. A call made inside another is not
 * recorded, since its time is the outer one's. */
void timing_begin(struct timing *timing, enum call_kind kind, const char *function);
/* For a call that a frame may make by the thousand. */
void timing_begin_light(struct timing *timing, enum call_kind kind, const char *function);
/* The time since the call began was Culprit's. */
void timing_charge_us(struct timing *timing);
/* The rest of the call will wait for work of Culprit's. */
void timing_charge_us_all(struct timing *timing);
void timing_end(struct timing *timing);

/* For a poll of a counter: whether it reads as at this thread's last such poll. */
bool timing_repeats(struct timing *timing, uint64_t value);
int32_t timing_tid(const struct timing *timing);

/* The rest is for one reading thread. */

/* Walks the threads that have calls to be taken: `*cursor` starts at 0, and 0 comes back at the end. */
int32_t calls_next_thread(size_t *cursor);
/* The thread's calls up to the time, valid until the next take. Once the thread has `ended`, frees its log. */
struct calls_since calls_take(int32_t tid, int64_t until_ns, bool ended);
