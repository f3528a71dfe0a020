/* Copies the results of a batch's steps to mapped memory, in a command buffer at the batch's end: any later, the game
 * could have run or recorded its buffers again. One for each queue. */
#pragma once

#include "layer/timing/step.h"

/* Results take their places in turn, by counts that wrap. */
#define COPIER_RESULTS 32768

struct copier;

/* With the device, or by the session's thread. On failure it is half built, and must still be destroyed. */
VkResult copier_create(const struct queue *queue, struct copier **created);
/* Any thread. */
bool copier_needs_update(const struct copier *copier);
/* The session's thread: adds command buffers if they have run short. */
VkResult copier_update(struct copier *copier);
/* Once the game's work is done. Accepts NULL. */
void copier_destroy(struct copier *copier);

/* The submitting thread. */

/* Before the first batch of each of the game's submits. */
void copier_prepare(struct copier *copier);
/* False if all its command buffers are still in use. */
bool copier_begin(struct copier *copier);
/* The query must be one that the batch writes, or the queue would wait for ever. */
void copier_add(struct copier *copier, enum query_kind kind, VkQueryPool pool, uint32_t query, uint32_t place);
/* VK_NULL_HANDLE if it failed. */
VkCommandBuffer copier_end(struct copier *copier);

/* The analyzer, once the batch has run. */

uint64_t copier_ticks(const struct copier *copier, uint32_t place);
/* Room for STATISTIC_COUNT results. */
uint64_t *copier_statistics(const struct copier *copier, uint32_t place);
