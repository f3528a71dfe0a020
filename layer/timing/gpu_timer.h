/* Times one queue's batches with timestamps, and never waits for a result.
 *
 * A batch borrows a slot, whose two recorded command buffers go before and after the game's. The first batch of a later
 * frame also carries the slots' third buffers, which copy their timestamps to mapped memory, and then a seal, which
 * writes a word there after a barrier. The analyzer reads what has been sealed, and hands the slots back. */
#pragma once

#include "core/input/call.h"
#include "layer/objects.h"

#define GPU_TIMER_SLOTS_MAX 2048
/* The most command buffers that can follow a batch. */
#define GPU_TIMER_TAIL_MAX 258

struct gpu_timer;

/* What goes round one batch. */
struct gpu_wrap {
	VkCommandBuffer head;        /* VK_NULL_HANDLE if no slot was free. */
	const VkCommandBuffer *tail; /* Valid until the next wrap. With a head, the first writes the last timestamp. */
	uint32_t tail_count;
};

/* Any thread. Counts a batch whose time is wanted, whether or not it can be had, and returns its number. */
uint32_t gpu_timer_count_batch(void);
uint32_t gpu_timer_batches(void);

/* While the device is made: builds the timer now, so that the first frame is timed. */
void gpu_timer_prepare(struct queue *queue);

/* The game's threads, inside a submit on the queue. */

/* NULL if the queue has no timer yet, or another thread is submitting to it. Must be followed by gpu_timer_close. */
struct gpu_timer *gpu_timer_open(struct queue *queue);
/* Room for the submit's own copies of the game's structures. Ask first. */
bool gpu_timer_has_scratch(const struct gpu_timer *timer, size_t size_bytes);
void *gpu_timer_scratch(struct gpu_timer *timer, size_t size_bytes);
/* `frame` counts presents. */
struct gpu_wrap gpu_timer_wrap(struct gpu_timer *timer, uint32_t batch, uint32_t frame, int64_t now_ns);
/* If the submit failed, its slots are taken back. */
void gpu_timer_close(struct gpu_timer *timer, bool submitted);

/* The analyzer. */

/* The next finished batch; false if there is none. */
bool gpu_timer_read(struct queue *queue, struct gpu_batch *batch);
/* How many could be read now. */
uint32_t gpu_timer_finished(struct queue *queue);
/* From the start of the batch last read, to a timestamp inside it. */
int64_t gpu_timer_since_start_ns(const struct queue *queue, uint64_t ticks);
bool gpu_timer_needs_update(const struct queue *queue);

/* The session's thread: builds the timer, adds slots when it has run short, and calibrates its clock. */
void gpu_timer_update(struct queue *queue);

/* Once the device is idle and no thread can reach it. Accepts NULL. */
void gpu_timer_destroy(struct gpu_timer *timer);
