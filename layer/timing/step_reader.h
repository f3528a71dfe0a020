/* Turns a queue's logged steps and their results into what the analysis takes. The queue must have a
 * step log. */
#pragma once

#include "core/input/call.h"
#include "layer/objects.h"

/* The analyzer. As gpu_timer_read, with the steps, which are valid until the next read of any queue. */
bool step_reader_read(struct queue *queue, struct gpu_batch *batch);
bool step_reader_needs_update(const struct queue *queue);

/* The session's thread, before it updates the timer: builds the copier, and fetches finished hardware counters. */
void step_reader_update(struct queue *queue);

/* While the device is made: builds now what the session's thread would when the queue is first used. */
void step_reader_prepare(struct queue *queue);
