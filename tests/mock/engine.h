/* The simulated GPU. Each of its queues has a thread, which takes one batch at a time. The thread waits for the batch's
 * semaphores, plays its tapes, sleeps for as long as they say, and only then gives the batch to the driver's one queue.
 * So queues overlap in simulated time, and a queue that waits holds up no other. Any thread may call these
 * functions. */
#pragma once

#include <pthread.h>

#include "tests/mock/abilities.h"
#include "tests/mock/map.h"

struct semaphores {
	VkSemaphore *handles;
	uint64_t *values;
	uint32_t count;
};

struct batch {
	struct semaphores waits, signals;
	VkCommandBuffer *commands;
	uint32_t command_count;
	VkFence fence;

	/* Only the engine uses this link. */
	struct batch *next;
	const struct engine_queue *queue;
	int64_t ready_ns;
};

/* The address of this struct is the VkQueue that the game sees. */
struct engine_queue {
	void *loader_data;
	struct engine *engine; /* NULL if the game did not ask for this queue. */
	pthread_t thread;
};

struct engine {
	VkDevice device;
	VkQueue real_queue;
	struct map timelines;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct batch *unfinished; /* The unfinished batches of all queues, oldest first. */
	bool stops;
	struct engine_queue queues[FAMILY_COUNT][FAMILY_QUEUES];
};

void engine_init(struct engine *engine, VkDevice device, const VkDeviceCreateInfo *info);
void engine_finish(struct engine *engine);

/* Returns a batch with zeroed arrays of those lengths. */
struct batch *batch_create(uint32_t waits, uint32_t commands, uint32_t signals);
/* Takes ownership of the batch, and does not wait. */
void engine_submit(const struct engine_queue *queue, struct batch *batch);
/* Waits until the queue has finished its batches. With NULL, waits for every queue. */
void engine_drain(struct engine *engine, const struct engine_queue *queue);
