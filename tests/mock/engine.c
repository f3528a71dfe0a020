#include "tests/mock/engine.h"

#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "tests/mock/tape.h"

#define THIS mock_queues

static struct semaphores semaphores_create(uint32_t count)
{
	return (struct semaphores){ mock_zeroed(count, sizeof(VkSemaphore)), mock_zeroed(count, sizeof(uint64_t)), count };
}

struct batch *batch_create(uint32_t waits, uint32_t commands, uint32_t signals)
{
	const struct batch batch = {
		.waits = semaphores_create(waits),
		.signals = semaphores_create(signals),
		.commands = mock_zeroed(commands, sizeof(VkCommandBuffer)),
		.command_count = commands,
	};

	return mock_copy(&batch, 1, sizeof(batch));
}

static void batch_destroy(struct batch *batch)
{
	free(batch->waits.handles);
	free(batch->waits.values);
	free(batch->signals.handles);
	free(batch->signals.values);
	free(batch->commands);
	free(batch);
}

/* Returns true if `later` waits for `earlier` through a binary semaphore. Such a semaphore's signal is
 * always submitted before the wait for it. */
static bool depends_on(struct engine *engine, const struct batch *later, const struct batch *earlier)
{
	for (uint32_t w = 0; w < later->waits.count; w++) {
		VkSemaphore semaphore = later->waits.handles[w];

		for (uint32_t s = 0; s < earlier->signals.count; s++) {
			if (earlier->signals.handles[s] == semaphore && !map_find(&engine->timelines, HANDLE_BITS(semaphore)))
				return true;
		}
	}
	return false;
}

static struct batch *oldest_of(const struct engine *engine, const struct engine_queue *queue)
{
	struct batch *batch = engine->unfinished;

	while (batch && queue && batch->queue != queue)
		batch = batch->next;
	return batch;
}

static struct batch *ready_batch(struct engine *engine, const struct engine_queue *queue)
{
	struct batch *batch = oldest_of(engine, queue);

	for (const struct batch *earlier = engine->unfinished; batch && earlier != batch; earlier = earlier->next) {
		if (depends_on(engine, batch, earlier))
			return NULL;
	}
	return batch;
}

/* Waits for the batch's timeline semaphores, and returns the time at which the batch could start. */
static int64_t wait_for_timelines(struct engine *engine, const struct batch *batch)
{
	int64_t ready_ns = batch->ready_ns;

	for (uint32_t i = 0; i < batch->waits.count; i++) {
		const VkSemaphoreWaitInfo wait = {
			.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
			.semaphoreCount = 1,
			.pSemaphores = &batch->waits.handles[i],
			.pValues = &batch->waits.values[i],
		};

		if (map_find(&engine->timelines, HANDLE_BITS(batch->waits.handles[i]))) {
			CHECK(BELOW(WaitSemaphores, engine->device, &wait, UINT64_MAX));
			ready_ns = clock_now_ns();
		}
	}
	return ready_ns;
}

static void run_on_driver(const struct engine *engine, const struct batch *batch)
{
	VkPipelineStageFlags *stages = mock_zeroed(batch->waits.count, sizeof(*stages));
	const VkTimelineSemaphoreSubmitInfo values = {
		.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
		.waitSemaphoreValueCount = batch->waits.count,
		.pWaitSemaphoreValues = batch->waits.values,
		.signalSemaphoreValueCount = batch->signals.count,
		.pSignalSemaphoreValues = batch->signals.values,
	};
	const VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.pNext = &values,
		.waitSemaphoreCount = batch->waits.count,
		.pWaitSemaphores = batch->waits.handles,
		.pWaitDstStageMask = stages,
		.commandBufferCount = batch->command_count,
		.pCommandBuffers = batch->commands,
		.signalSemaphoreCount = batch->signals.count,
		.pSignalSemaphores = batch->signals.handles,
	};

	for (uint32_t i = 0; i < batch->waits.count; i++)
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	CHECK(BELOW(QueueSubmit, engine->real_queue, 1, &info, batch->fence));
	CHECK(BELOW_ALONE(QueueWaitIdle, engine->real_queue));
	free(stages);
}

/* Returns the batch's end in simulated time, which does not depend on how late this thread runs. */
static int64_t run(struct engine *engine, const struct batch *batch)
{
	struct playback playback = { .device = engine->device, .now_ns = wait_for_timelines(engine, batch) };

	for (uint32_t i = 0; i < batch->command_count; i++)
		tape_play(batch->commands[i], &playback);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
	                &(struct timespec){ playback.now_ns / NS_PER_S, playback.now_ns % NS_PER_S }, NULL);
	run_on_driver(engine, batch);
	return playback.now_ns;
}

static void retire(struct engine *engine, struct batch *batch, int64_t end_ns)
{
	struct batch **link = &engine->unfinished;

	for (struct batch *later = batch->next; later; later = later->next) {
		if (later->queue == batch->queue || depends_on(engine, later, batch))
			later->ready_ns = MAX(later->ready_ns, end_ns);
	}
	while (*link != batch)
		link = &(*link)->next;
	*link = batch->next;
	batch_destroy(batch);
	pthread_cond_broadcast(&engine->changed);
}

static void *serve(void *argument)
{
	const struct engine_queue *queue = argument;
	struct engine *engine = queue->engine;
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	pthread_mutex_lock(&engine->lock);
	while (!engine->stops) {
		struct batch *batch = ready_batch(engine, queue);

		if (!batch) {
			pthread_cond_wait(&engine->changed, &engine->lock);
			continue;
		}
		pthread_mutex_unlock(&engine->lock);
		int64_t end_ns = run(engine, batch);
		pthread_mutex_lock(&engine->lock);
		retire(engine, batch, end_ns);
	}
	pthread_mutex_unlock(&engine->lock);
	return NULL;
}

void engine_init(struct engine *engine, VkDevice device, const VkDeviceCreateInfo *info)
{
	engine->device = device;
	pthread_mutex_init(&engine->lock, NULL);
	pthread_cond_init(&engine->changed, NULL);
	BELOW(GetDeviceQueue, device, FAMILY_GRAPHICS, 0, &engine->real_queue);
	mock_adopt(device, engine->real_queue);
	for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
		const VkDeviceQueueCreateInfo *request = &info->pQueueCreateInfos[i];

		for (uint32_t index = 0; index < request->queueCount; index++) {
			struct engine_queue *queue = &engine->queues[request->queueFamilyIndex][index];

			mock_adopt(device, queue);
			queue->engine = engine;
			if (pthread_create(&queue->thread, NULL, serve, queue) != 0)
				CHECK(VK_ERROR_INITIALIZATION_FAILED);
			pthread_setname_np(queue->thread, "mock queue");
		}
	}
}

void engine_finish(struct engine *engine)
{
	engine_drain(engine, NULL);
	pthread_mutex_lock(&engine->lock);
	engine->stops = true;
	pthread_cond_broadcast(&engine->changed);
	pthread_mutex_unlock(&engine->lock);
	for (size_t family = 0; family < FAMILY_COUNT; family++) {
		for (size_t index = 0; index < FAMILY_QUEUES; index++) {
			if (engine->queues[family][index].engine)
				pthread_join(engine->queues[family][index].thread, NULL);
		}
	}
	map_finish(&engine->timelines, NULL);
}

void engine_submit(const struct engine_queue *queue, struct batch *batch)
{
	struct engine *engine = queue->engine;
	struct batch **link = &engine->unfinished;

	pthread_mutex_lock(&engine->lock);
	batch->queue = queue;
	batch->ready_ns = clock_now_ns();
	while (*link)
		link = &(*link)->next;
	*link = batch;
	pthread_mutex_unlock(&engine->lock);
	pthread_cond_broadcast(&engine->changed);
}

void engine_drain(struct engine *engine, const struct engine_queue *queue)
{
	pthread_mutex_lock(&engine->lock);
	while (oldest_of(engine, queue))
		pthread_cond_wait(&engine->changed, &engine->lock);
	pthread_mutex_unlock(&engine->lock);
}
