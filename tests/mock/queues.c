/* MOCK_QUEUES: the game's queues are the engine's. */
#include "tests/mock/engine.h"

#define THIS mock_queues

static void start(VkDevice device, const VkDeviceCreateInfo *info)
{
	engine_init(STATE(device), device, info);
}

static void stop(VkDevice device)
{
	engine_finish(STATE(device));
}

static const struct engine_queue *queue_of(VkQueue handle)
{
	return (const struct engine_queue *)handle;
}

static void hook_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
	struct engine *engine = STATE(device);

	*queue = (VkQueue)&engine->queues[family][index];
}

static void hook_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
	hook_GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

static VkResult hook_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
	const VkSemaphoreTypeCreateInfo *type = mock_chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
	const bool is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
	struct engine *engine = STATE(device);
	VkResult result = BELOW(CreateSemaphore, device, info, allocator, semaphore);

	if (result == VK_SUCCESS)
		map_exchange(&engine->timelines, HANDLE_BITS(*semaphore), is_timeline ? engine : NULL);
	return result;
}

static VkResult submit_fence(VkQueue queue, VkFence fence)
{
	if (fence) {
		struct batch *batch = batch_create(0, 0, 0);

		batch->fence = fence;
		engine_submit(queue_of(queue), batch);
	}
	return VK_SUCCESS;
}

static void fill(struct semaphores *list, const VkSemaphore *handles, const uint64_t *values, uint32_t value_count)
{
	for (uint32_t i = 0; i < list->count; i++) {
		list->handles[i] = handles[i];
		list->values[i] = i < value_count ? values[i] : 0;
	}
}

static VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	static const VkTimelineSemaphoreSubmitInfo no_values;

	for (uint32_t i = 0; i < count; i++) {
		const VkSubmitInfo *info = &infos[i];
		const VkTimelineSemaphoreSubmitInfo *values =
			mock_chain_find(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
		struct batch *batch =
			batch_create(info->waitSemaphoreCount, info->commandBufferCount, info->signalSemaphoreCount);

		values = values ? values : &no_values;
		fill(&batch->waits, info->pWaitSemaphores, values->pWaitSemaphoreValues, values->waitSemaphoreValueCount);
		fill(&batch->signals, info->pSignalSemaphores, values->pSignalSemaphoreValues,
		     values->signalSemaphoreValueCount);
		for (uint32_t c = 0; c < batch->command_count; c++)
			batch->commands[c] = info->pCommandBuffers[c];
		engine_submit(queue_of(queue), batch);
	}
	return submit_fence(queue, fence);
}

static void fill2(struct semaphores *list, const VkSemaphoreSubmitInfo *infos)
{
	for (uint32_t i = 0; i < list->count; i++) {
		list->handles[i] = infos[i].semaphore;
		list->values[i] = infos[i].value;
	}
}

static VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
	for (uint32_t i = 0; i < count; i++) {
		const VkSubmitInfo2 *info = &infos[i];
		struct batch *batch =
			batch_create(info->waitSemaphoreInfoCount, info->commandBufferInfoCount, info->signalSemaphoreInfoCount);

		fill2(&batch->waits, info->pWaitSemaphoreInfos);
		fill2(&batch->signals, info->pSignalSemaphoreInfos);
		for (uint32_t c = 0; c < batch->command_count; c++)
			batch->commands[c] = info->pCommandBufferInfos[c].commandBuffer;
		engine_submit(queue_of(queue), batch);
	}
	return submit_fence(queue, fence);
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
	engine_drain(STATE(queue), queue_of(queue));
	return VK_SUCCESS;
}

static VkResult hook_DeviceWaitIdle(VkDevice device)
{
	engine_drain(STATE(device), NULL);
	return VK_SUCCESS;
}

/* Used with the driver's own swapchains. The driver must have seen the signals that the present waits for. */
static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	struct engine *engine = STATE(queue);

	engine_drain(engine, NULL);
	return BELOW(QueuePresentKHR, engine->real_queue, info);
}

static VkResult hook_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                         size_t bytes, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	if (flags & VK_QUERY_RESULT_WAIT_BIT)
		engine_drain(STATE(device), NULL);
	return BELOW(GetQueryPoolResults, device, pool, first, count, bytes, data, stride, flags);
}

/* The driver must not see these queues. */

static void hook_QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}

static void hook_QueueInsertDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}

static void hook_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
}

static const struct mock_hook hooks[] = {
	HOOK(GetDeviceQueue),
	HOOK(GetDeviceQueue2),
	HOOK(CreateSemaphore),
	HOOK(QueueSubmit),
	HOOK(QueueSubmit2),
	HOOK(QueueWaitIdle),
	HOOK(DeviceWaitIdle),
	HOOK(QueuePresentKHR),
	HOOK(GetQueryPoolResults),
	HOOK(QueueBeginDebugUtilsLabelEXT),
	HOOK(QueueInsertDebugUtilsLabelEXT),
	HOOK(QueueEndDebugUtilsLabelEXT),
	{ 0 },
};

const struct mock_ability mock_queues = {
	.variables = { PRETENDED_GPU },
	.hooks = hooks,
	.state_bytes = sizeof(struct engine),
	.start = start,
	.stop = stop,
};
