/* The tracks of threads and GPU queues. Neighbouring slow frames and captures repeat each other's spans, so spans are
 * held for a while, then written once each and so that they nest. */
#pragma once

#include "cli/model/loaded_run.h"

struct lanes;

/* The caller owns the result, and the stream must outlive it. NULL if out of memory. */
struct lanes *lanes_create(FILE *stream, struct range range);
/* Writes what is held, and frees it. False if memory ran out at any time. */
bool lanes_destroy(struct lanes *lanes);

/* A report's `zones` or `cpu_zones`, which tell how spans nest that begin and end together. Before any span. */
void lanes_add_tree(struct lanes *lanes, const json_t *zones);
/* Each takes an object as the recording has it. */
void lanes_add_thread(struct lanes *lanes, const json_t *thread);
void lanes_add_span(struct lanes *lanes, const json_t *span);
/* Says that spans which end before this time will not come again. */
void lanes_flush_before(struct lanes *lanes, int64_t at_us);
