/* Copies the query results of a batch's steps to mapped memory. The copy runs at the end of the batch, before the game
 * can run or record its command buffers again. Each queue has one copier. */
#pragma once

#include "layer/timing/step.h"

/* The capacity of the ring of results. A `place` is a wrapping count of results. */
#define COPIER_RESULTS 32768

struct copier;

/* Called at device creation or on the session's thread. On failure, the caller must still call copier_destroy. */
VkResult copier_create(const struct queue *queue, struct copier **created);
/* Any thread. */
bool copier_needs_update(const struct copier *copier);
/* Called on the session's thread. Adds command buffers if a submit found none free. */
VkResult copier_update(struct copier *copier);
/* Call only after the game's GPU work has finished. Accepts NULL. */
void copier_destroy(struct copier *copier);

/* For the submitting thread: */

/* Call before the first batch of each of the game's submits. */
void copier_prepare(struct copier *copier);
/* Returns false if no command buffer is free or the driver fails. */
bool copier_begin(struct copier *copier);
/* The query must be one that the batch writes, or the queue would wait for ever. */
void copier_add(struct copier *copier, enum query_kind kind, VkQueryPool pool, uint32_t query, uint32_t place);
/* Returns the recorded command buffer, or VK_NULL_HANDLE on failure. */
VkCommandBuffer copier_end(struct copier *copier);

/* For the analyzer thread, after the batch has run: */

uint64_t copier_ticks(const struct copier *copier, uint32_t place);
/* Returns an array of STATISTIC_COUNT results. */
uint64_t *copier_statistics(const struct copier *copier, uint32_t place);
