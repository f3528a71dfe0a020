/* Fences that show the session's thread how many of a queue's batches are done. A timer's seal tells us as much, but
 * hardware counters are asked of the driver, which must have been seen to finish them. */
#pragma once

#include "layer/objects.h"

#define BATCH_FENCES 32

/* Starts zeroed. */
struct batch_fences {
	VkFence fences[BATCH_FENCES];
	uint32_t batches[BATCH_FENCES];
	_Atomic uint32_t asked, collected;
	uint32_t batches_done;
};

/* On failure they are half built, and must still be finished. */
VkResult batch_fences_init(struct batch_fences *batch_fences, const struct device *device);
/* Once the game's work is done. */
void batch_fences_finish(struct batch_fences *batch_fences, const struct device *device);

/* The submitting thread, after the game's submit. If no fence is free, a later one will cover these batches too. */
void batch_fences_ask(struct batch_fences *batch_fences, const struct queue *queue, uint32_t batches);
/* The session's thread. The newest count of batches that is known to be done. */
uint32_t batch_fences_collect(struct batch_fences *batch_fences, const struct device *device);
