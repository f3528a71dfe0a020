/* Fences that show the session's thread how many of a queue's batches have finished. The GPU timer's done flags show
 * the same, but hardware counters may be read from the driver only after a fence has been seen to signal. */
#pragma once

#include "layer/objects.h"

#define BATCH_FENCES 32

/* Starts zeroed. */
struct batch_fences {
	VkFence fences[BATCH_FENCES];
	uint32_t batches[BATCH_FENCES];
	_Atomic uint32_t submitted, collected;
	uint32_t batches_done;
};

/* On failure, the caller must still call batch_fences_finish. */
VkResult batch_fences_init(struct batch_fences *batch_fences, const struct device *device);
/* Call only after the game's GPU work has finished. */
void batch_fences_finish(struct batch_fences *batch_fences, const struct device *device);

/* Called after the game's submit, on that thread. If no fence is free, a later fence covers these batches too. */
void batch_fences_submit(struct batch_fences *batch_fences, const struct queue *queue, uint32_t batches);
/* Called on the session's thread. Returns how many batches are known to have finished. */
uint32_t batch_fences_collect(struct batch_fences *batch_fences, const struct device *device);
