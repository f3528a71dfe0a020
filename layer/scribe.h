/* The thread that writes the recording and reloads the ini file, so that a slow disk delays nothing else. */
#pragma once

#include "recording/recording.h"

/* Both arguments live for ever; `notify` may be NULL. */
void scribe_start(const struct run_info *run_info, const char *notify);

/* The analyst. Each takes a copy and never waits: when the disk is thousands of events behind, they are dropped. */
void scribe_set_origin(int64_t first_present_ns);
void scribe_add_slow(const struct slow_frame *slow);
void scribe_add_window(const struct window *window);
void scribe_add_summary(const struct summary *summary);
/* Says that all that the request with this ticket asked for has been added. */
void scribe_add_receipt(uint32_t ticket);
/* Has the scribe write what was added. */
void scribe_wake(void);

/* Any thread. Returns when that ticket's receipt has been reached, or at the deadline. */
void scribe_await(uint32_t ticket, int64_t deadline_ns);
