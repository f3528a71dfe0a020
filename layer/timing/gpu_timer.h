/* Times one queue's batches with timestamps, and never waits for a result.
 *
 * Each batch takes a slot with three recorded command buffers. The head and the tail run before and after the game's.
 * The third copies their timestamps to mapped memory, usually with the first batch of a later frame. A "done flag" in
 * that memory is then set, after a barrier. The analyzer reads the slots whose flag is set, and frees them. */
#pragma once

#include "core/input/call.h"
#include "layer/objects.h"

#define GPU_TIMER_SLOTS_MAX 2048
/* The most command buffers that can follow a batch. */
#define GPU_TIMER_TAIL_MAX 258

struct gpu_timer;

/* The command buffers to run before and after one batch. */
struct gpu_wrap {
	VkCommandBuffer head;        /* VK_NULL_HANDLE if no slot was free. */
	const VkCommandBuffer *tail; /* Valid until the next wrap. With a head, tail[0] writes the end timestamp. */
	uint32_t tail_count;
};

/* Any thread. Counts a batch whose time is wanted, even if it cannot be timed, and returns its number. */
uint32_t gpu_timer_count_batch(void);
uint32_t gpu_timer_batches(void);

/* Called at device creation. Builds the timer at once, so that the first frame is timed. */
void gpu_timer_prepare(struct queue *queue);

/* For the game's threads, inside a submit on the queue: */

/* Returns NULL if the queue has no timer yet or another thread has it open. Otherwise call gpu_timer_close later. */
struct gpu_timer *gpu_timer_open(struct queue *queue);
/* Scratch memory holds copies of the game's structures during one submit. Check for room before taking any. */
bool gpu_timer_has_scratch(const struct gpu_timer *timer, size_t size_bytes);
void *gpu_timer_scratch(struct gpu_timer *timer, size_t size_bytes);
/* `frame` counts presents. */
struct gpu_wrap gpu_timer_wrap(struct gpu_timer *timer, uint32_t batch, uint32_t frame, int64_t now_ns);
/* If the submit failed, frees the slots that it took. */
void gpu_timer_close(struct gpu_timer *timer, bool submitted);

/* For the analyzer thread: */

/* Reads the next finished batch. Returns false if there is none. */
bool gpu_timer_read(struct queue *queue, struct gpu_batch *batch);
/* Returns how many batches could be read now. */
uint32_t gpu_timer_finished(struct queue *queue);
/* Returns the time from the start of the batch last read to a timestamp inside that batch. */
int64_t gpu_timer_since_start_ns(const struct queue *queue, uint64_t ticks);
bool gpu_timer_needs_update(const struct queue *queue);

/* Called on the session's thread. Builds the timer, adds slots if it ran out, and calibrates its clock. */
void gpu_timer_update(struct queue *queue);

/* Call after the device is idle and no other thread can reach it. Accepts NULL. */
void gpu_timer_destroy(struct gpu_timer *timer);
