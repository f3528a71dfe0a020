/* Fences that show the painter how many of a queue's batches are done. A timer's seal tells us as much, but hardware
 * counters are asked of the driver, which must have been seen to finish them. */
#pragma once

#include "layer/objects.h"

#define RECEIPTS 32

/* Starts zeroed. */
struct receipts {
	VkFence fences[RECEIPTS];
	uint32_t batches[RECEIPTS];
	_Atomic uint32_t asked, collected;
	uint32_t batches_done;
};

/* On failure they are half built, and must still be finished. */
VkResult receipts_init(struct receipts *receipts, const struct device *device);
/* Once the game's work is done. */
void receipts_finish(struct receipts *receipts, const struct device *device);

/* The submitting thread, after the game's submit. If no fence is free, a later one will cover these batches too. */
void receipts_ask(struct receipts *receipts, const struct queue *queue, uint32_t batches);
/* The painter. The newest count of batches that is known to be done. */
uint32_t receipts_collect(struct receipts *receipts, const struct device *device);
