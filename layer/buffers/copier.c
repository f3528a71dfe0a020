#include "layer/buffers/copier.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "layer/gpu_objects.h"

/* A command buffer may be recorded again only when a fence has shown that it is done. One fence serves a group. */
#define GROUPS 8
#define GROUP_BUFFERS 32

struct results {
	uint64_t ticks[COPIER_RESULTS];
	uint64_t statistics[COPIER_RESULTS][STATISTIC_COUNT];
};

/* Neighbouring queries that go to neighbouring places. */
struct run {
	VkQueryPool pool;
	uint32_t query, place, count;
};

struct copier {
	const struct queue *queue;
	VkCommandPool pool;
	struct mapped_buffer results;
	VkCommandBuffer buffers[GROUPS * GROUP_BUFFERS];
	VkFence fences[GROUPS];
	/* Counts of buffers used, of groups whose fence was submitted, and of those whose fence was seen. */
	uint64_t used, fenced, finished;
	VkCommandBuffer recording;
	struct run runs[QUERY_HARDWARE];
};

VkResult copier_create(const struct queue *queue, struct copier **created)
{
	const struct device *device = queue->device;
	struct copier *copier = *created = calloc(1, sizeof(*copier));
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	if (!copier)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	copier->queue = queue;
	TRY(gpu_create_command_pool(device, queue->family, &copier->pool));
	TRY(mapped_buffer_init(device, &copier->results, sizeof(struct results), VK_BUFFER_USAGE_TRANSFER_DST_BIT));
	memset(copier->results.data, 0, sizeof(struct results));
	for (size_t i = 0; i < GROUPS; i++)
		TRY(device->vk.CreateFence(device->handle, &fence, NULL, &copier->fences[i]));
	for (size_t i = 0; i < GROUPS * GROUP_BUFFERS; i++) {
		TRY(gpu_begin_commands(device, copier->pool, &copier->buffers[i]));
		TRY(device->vk.EndCommandBuffer(copier->buffers[i]));
	}
	return VK_SUCCESS;
}

void copier_destroy(struct copier *copier)
{
	if (!copier)
		return;

	const struct device *device = copier->queue->device;

	/* The game has not waited for a fence if the submit that followed it failed. */
	if (copier->fenced != copier->finished && !device->lost)
		device->vk.WaitForFences(device->handle, 1, &copier->fences[(copier->fenced - 1) % GROUPS], VK_TRUE, NS_PER_S);
	for (size_t i = 0; i < GROUPS; i++)
		device->vk.DestroyFence(device->handle, copier->fences[i], NULL);
	device->vk.DestroyCommandPool(device->handle, copier->pool, NULL);
	mapped_buffer_finish(device, &copier->results);
	free(copier);
}

void copier_prepare(struct copier *copier)
{
	const struct queue *queue = copier->queue;

	while (copier->fenced < copier->used / GROUP_BUFFERS &&
	       queue->device->vk.QueueSubmit(queue->handle, 0, NULL, copier->fences[copier->fenced % GROUPS]) == VK_SUCCESS)
		copier->fenced++;
}

bool copier_begin(struct copier *copier)
{
	const struct device *device = copier->queue->device;

	if (copier->used / GROUP_BUFFERS - copier->finished == GROUPS) {
		const VkFence *fence = &copier->fences[copier->finished % GROUPS];

		if (copier->finished == copier->fenced || device->vk.GetFenceStatus(device->handle, *fence) != VK_SUCCESS ||
		    device->vk.ResetFences(device->handle, 1, fence) != VK_SUCCESS)
			return false;
		copier->finished++;
	}
	copier->recording = copier->buffers[copier->used++ % (GROUPS * GROUP_BUFFERS)];
	return gpu_begin_commands(device, copier->pool, &copier->recording) == VK_SUCCESS;
}

static void copy_run(struct copier *copier, enum query_kind kind)
{
	struct run *run = &copier->runs[kind];
	size_t start = kind == QUERY_TIMESTAMP ? offsetof(struct results, ticks) : offsetof(struct results, statistics);
	size_t stride = (kind == QUERY_TIMESTAMP ? 1 : STATISTIC_COUNT) * sizeof(uint64_t);

	if (run->count)
		copier->queue->device->vk.CmdCopyQueryPoolResults(copier->recording, run->pool, run->query, run->count,
		                                                  copier->results.buffer, start + run->place * stride, stride,
		                                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
	run->count = 0;
}

void copier_add(struct copier *copier, enum query_kind kind, VkQueryPool pool, uint32_t query, uint32_t place)
{
	struct run *run = &copier->runs[kind];

	place %= COPIER_RESULTS;
	if (pool != run->pool || query != run->query + run->count || place != run->place + run->count) {
		copy_run(copier, kind);
		*run = (struct run){ pool, query, place, 0 };
	}
	run->count++;
}

VkCommandBuffer copier_end(struct copier *copier)
{
	const struct device *device = copier->queue->device;

	copy_run(copier, QUERY_TIMESTAMP);
	copy_run(copier, QUERY_STATISTICS);
	mapped_buffer_publish(device, &copier->results, copier->recording);
	return device->vk.EndCommandBuffer(copier->recording) == VK_SUCCESS ? copier->recording : VK_NULL_HANDLE;
}

uint64_t copier_ticks(const struct copier *copier, uint32_t place)
{
	return ((const struct results *)copier->results.data)->ticks[place % COPIER_RESULTS];
}

uint64_t *copier_statistics(const struct copier *copier, uint32_t place)
{
	return ((struct results *)copier->results.data)->statistics[place % COPIER_RESULTS];
}
