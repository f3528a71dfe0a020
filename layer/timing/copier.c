#include "layer/timing/copier.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "layer/gpu_objects.h"
#include "layer/timing/query_allocator.h"

#define FIRST_GROUPS 8
#define GROUPS_MAX 64
#define GROUP_BUFFERS 32

/* A command buffer may be recorded again only after a fence has shown that it has run. One fence serves a group. Each
 * group has its own pool, so that the session's thread can add a group while another is being recorded. */
struct group {
	VkCommandPool pool;
	VkFence fence;
	VkCommandBuffer buffers[GROUP_BUFFERS];
};

struct results {
	uint64_t ticks[COPIER_RESULTS];
	uint64_t statistics[COPIER_RESULTS][STATISTIC_COUNT];
};

/* Consecutive queries whose results go to consecutive places. */
struct run {
	VkQueryPool pool;
	uint32_t query, place, count;
};

struct copier {
	const struct queue *queue;
	struct mapped_buffer results;
	struct group groups[GROUPS_MAX];
	_Atomic uint32_t built;
	_Atomic bool needs_growth, cannot_grow;

	/* Used only by the submitting thread. */
	struct group *order[GROUPS_MAX]; /* The groups, in order of use. */
	/* Counts of buffers used, of groups whose fence was submitted, and of groups whose fence has signalled. */
	uint64_t used, fenced, finished;
	VkCommandBuffer recording;
	struct run runs[QUERY_HARDWARE];
};

static VkResult build_groups(struct copier *copier, uint32_t wanted)
{
	const struct device *device = copier->queue->device;
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	for (; copier->built < wanted; copier->built++) {
		struct group *group = &copier->groups[copier->built];

		TRY(gpu_create_command_pool(device, copier->queue->family, &group->pool));
		TRY(GPU_MAKE(device, CreateFence, &fence, &group->fence));
		for (size_t i = 0; i < GROUP_BUFFERS; i++) {
			TRY(gpu_begin_commands(device, group->pool, &group->buffers[i]));
			TRY(device->vk.EndCommandBuffer(group->buffers[i]));
		}
	}
	return VK_SUCCESS;
}

VkResult copier_create(const struct queue *queue, struct copier **created)
{
	struct copier *copier = *created = calloc(1, sizeof(*copier));

	if (!copier)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	copier->queue = queue;
	TRY(mapped_buffer_init(queue->device, &copier->results, sizeof(struct results), VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	                       0));
	memset(copier->results.data, 0, sizeof(struct results));
	return build_groups(copier, FIRST_GROUPS);
}

bool copier_needs_update(const struct copier *copier)
{
	return copier->needs_growth && !copier->cannot_grow;
}

VkResult copier_update(struct copier *copier)
{
	if (!copier_needs_update(copier))
		return VK_SUCCESS;

	VkResult result = build_groups(copier, 2 * copier->built);

	copier->cannot_grow = result != VK_SUCCESS || copier->built == GROUPS_MAX;
	copier->needs_growth = false;
	return result;
}

void copier_destroy(struct copier *copier)
{
	if (!copier)
		return;

	const struct device *device = copier->queue->device;

	/* If the submit that followed our last fence failed, the game has not waited for that fence. */
	if (copier->fenced != copier->finished && !device->lost)
		gpu_await(device, copier->order[(copier->fenced - 1) % GROUPS_MAX]->fence, NS_PER_S);
	for (size_t i = 0; i < GROUPS_MAX && copier->groups[i].pool; i++) {
		device->vk.DestroyFence(device->handle, copier->groups[i].fence, NULL);
		device->vk.DestroyCommandPool(device->handle, copier->groups[i].pool, NULL);
	}
	mapped_buffer_finish(device, &copier->results);
	free(copier);
}

void copier_prepare(struct copier *copier)
{
	const struct queue *queue = copier->queue;

	while (copier->fenced < copier->used / GROUP_BUFFERS &&
	       query_allocator_check(queue->device,
	                             queue->device->vk.QueueSubmit(queue->handle, 0, NULL,
	                                                           copier->order[copier->fenced % GROUPS_MAX]->fence)))
		copier->fenced++;
}

/* Returns an unused group, or else the group used longest ago. Returns NULL if that group is still running. */
static struct group *take_group(struct copier *copier)
{
	const struct device *device = copier->queue->device;
	uint64_t in_use = copier->used / GROUP_BUFFERS - copier->finished;

	if (in_use < copier->built)
		return &copier->groups[in_use];

	struct group *oldest = copier->order[copier->finished % GROUPS_MAX];

	if (copier->finished == copier->fenced ||
	    !query_allocator_check(device, device->vk.GetFenceStatus(device->handle, oldest->fence)) ||
	    !query_allocator_check(device, device->vk.ResetFences(device->handle, 1, &oldest->fence))) {
		copier->needs_growth = true;
		return NULL;
	}
	copier->finished++;
	return oldest;
}

bool copier_begin(struct copier *copier)
{
	struct group **current = &copier->order[copier->used / GROUP_BUFFERS % GROUPS_MAX];
	struct group *group = copier->used % GROUP_BUFFERS ? *current : take_group(copier);

	if (!group)
		return false;
	*current = group;
	copier->recording = group->buffers[copier->used++ % GROUP_BUFFERS];
	return query_allocator_check(copier->queue->device,
	                             gpu_begin_commands(copier->queue->device, group->pool, &copier->recording));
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
	return query_allocator_check(device, device->vk.EndCommandBuffer(copier->recording)) ? copier->recording
	                                                                                     : VK_NULL_HANDLE;
}

uint64_t copier_ticks(const struct copier *copier, uint32_t place)
{
	return ((const struct results *)copier->results.data)->ticks[place % COPIER_RESULTS];
}

uint64_t *copier_statistics(const struct copier *copier, uint32_t place)
{
	return ((struct results *)copier->results.data)->statistics[place % COPIER_RESULTS];
}
