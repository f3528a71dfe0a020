/* The thread that turns what the hooks and the thread watch see into findings, for the writer and the painter. */
#pragma once

#include "base/units.h"
#include "core/findings.h"
#include "os/crash.h"
#include "session/session.h"

/* Of a pause between two rounds, no more than this is held against a thread that seems stuck. A longer one may mean
 * that the whole process stood still. */
#define ANALYZER_ROUND_MAX_NS (250 * NS_PER_MS)

/* Returns when the game exits, or if out of memory. */
void analyzer_run(void);

/* Any thread. These never wait, and are safe in a signal handler. */

/* Each returns a ticket for writer_await. */
uint32_t analyzer_ask(enum request request);
uint32_t analyzer_tell_of_crash(const struct crash *crash);
/* For a change of options. */
void analyzer_wake(void);

/* Our own threads. These take a lock. */

/* An empty name has the segment numbered. */
uint32_t analyzer_begin_segment(const char *name);

struct analyzer_status {
	struct summary run; /* So far. */
	bool recording;
	char segment[LABEL_BYTES];
};

/* As it was at the last REQUEST_STATUS. */
void analyzer_status(struct analyzer_status *status);
