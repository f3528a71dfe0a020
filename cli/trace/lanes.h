/* The trace's tracks for threads and GPU queues. Neighbouring slow frames and captures repeat each other's spans, so
 * spans are buffered, and then written once each and properly nested. */
#pragma once

#include "cli/model/loaded_run.h"

struct lanes {
	FILE *stream;
	struct range range;
	struct pending_span *spans;
	size_t count, capacity, write_at_count;
	json_t *named;  /* The ids of the tracks whose names have been written. */
	json_t *depths; /* Each zone's depth, by the name that its spans have. */
	uint64_t async_count;
	bool failed;
};

void lanes_init(struct lanes *lanes, FILE *stream, struct range range);
/* Writes the buffered spans and frees them. Returns false if memory ran out at any time. */
bool lanes_finish(struct lanes *lanes);

/* Takes a report's `zones` or `cpu_zones`, to nest spans that have the same ends. Call it before adding spans. */
void lanes_add_tree(struct lanes *lanes, const json_t *zones);
/* Each takes an object as the recording has it. */
void lanes_add_thread(struct lanes *lanes, const json_t *thread);
void lanes_add_span(struct lanes *lanes, const json_t *span);
/* Allows spans that end before this time to be written. The caller must not add such spans again. */
void lanes_flush_before(struct lanes *lanes, int64_t at_us);
