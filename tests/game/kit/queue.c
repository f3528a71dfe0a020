/* Command buffers, and the queue that all threads share. */
#include "tests/game/kit/internal.h"

#define SUBMIT_BATCHES_MAX (KIT_BATCHES_MAX + 1)

VkCommandPool kit_pool_create(const struct kit_gpu *gpu, VkCommandBuffer *commands, uint32_t count)
{
	VkCommandPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
		.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
		.queueFamilyIndex = gpu->family,
	};
	VkCommandBufferAllocateInfo allocation = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandBufferCount = count,
	};

	CHECK(vkCreateCommandPool(gpu->device, &info, NULL, &allocation.commandPool));
	CHECK(vkAllocateCommandBuffers(gpu->device, &allocation, commands));
	return allocation.commandPool;
}

void kit_commands_begin(VkCommandBuffer commands)
{
	static const VkCommandBufferBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
	};

	CHECK(vkBeginCommandBuffer(commands, &info));
}

static void submit1(const struct kit_gpu *gpu, const struct kit_batch *batches, uint32_t count, VkFence fence)
{
	static const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
	VkSubmitInfo infos[SUBMIT_BATCHES_MAX] = { 0 };

	if (count > 0)
		batches = kit_seal(gpu, batches, count * sizeof(*batches));
	for (uint32_t i = 0; i < count; i++) {
		infos[i] = (VkSubmitInfo){
			.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
			.waitSemaphoreCount = batches[i].wait != VK_NULL_HANDLE,
			.pWaitSemaphores = &batches[i].wait,
			.pWaitDstStageMask = &stage,
			.commandBufferCount = batches[i].commands != VK_NULL_HANDLE,
			.pCommandBuffers = &batches[i].commands,
			.signalSemaphoreCount = batches[i].signal != VK_NULL_HANDLE,
			.pSignalSemaphores = &batches[i].signal,
		};
	}
	CHECK(vkQueueSubmit(gpu->queue, count, count > 0 ? SEALED(gpu, infos) : NULL, fence));
}

static VkSemaphoreSubmitInfo semaphore_at(VkSemaphore semaphore, VkPipelineStageFlags2 stage)
{
	return (VkSemaphoreSubmitInfo){
		.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
		.semaphore = semaphore,
		.stageMask = stage,
	};
}

static void submit2(const struct kit_gpu *gpu, const struct kit_batch *batches, uint32_t count, VkFence fence)
{
	struct batch_parts {
		VkSemaphoreSubmitInfo wait, signal;
		VkCommandBufferSubmitInfo commands;
	} parts[SUBMIT_BATCHES_MAX] = { 0 };
	VkSubmitInfo2 infos[SUBMIT_BATCHES_MAX] = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		parts[i].wait = semaphore_at(batches[i].wait, VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT);
		parts[i].signal = semaphore_at(batches[i].signal, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
		parts[i].commands.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
		parts[i].commands.commandBuffer = batches[i].commands;
	}

	const struct batch_parts *sealed = SEALED(gpu, parts);
	for (uint32_t i = 0; i < count; i++) {
		infos[i] = (VkSubmitInfo2){
			.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
			.waitSemaphoreInfoCount = batches[i].wait != VK_NULL_HANDLE,
			.pWaitSemaphoreInfos = &sealed[i].wait,
			.commandBufferInfoCount = batches[i].commands != VK_NULL_HANDLE,
			.pCommandBufferInfos = &sealed[i].commands,
			.signalSemaphoreInfoCount = batches[i].signal != VK_NULL_HANDLE,
			.pSignalSemaphoreInfos = &sealed[i].signal,
		};
	}
	CHECK(gpu->submit2(gpu->queue, count, count > 0 ? SEALED(gpu, infos) : NULL, fence));
}

void kit_submit(struct kit_gpu *gpu, const struct kit_batch *batches, uint32_t count, VkFence fence)
{
	pthread_mutex_lock(&gpu->queue_lock);
	(gpu->submit2 ? submit2 : submit1)(gpu, batches, count, fence);
	pthread_mutex_unlock(&gpu->queue_lock);
}

int64_t kit_submit_and_wait(struct kit_gpu *gpu, VkCommandBuffer commands)
{
	static const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	VkFence fence;

	CHECK(vkEndCommandBuffer(commands));
	CHECK(vkCreateFence(gpu->device, &info, NULL, &fence));
	int64_t start_ns = clock_now_ns();
	kit_submit(gpu, &(struct kit_batch){ .commands = commands }, 1, fence);
	CHECK(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
	int64_t took_ns = clock_now_ns() - start_ns;
	vkDestroyFence(gpu->device, fence, NULL);
	return took_ns;
}

void kit_wait_idle(struct kit_gpu *gpu, enum kit_wait how)
{
	pthread_mutex_lock(&gpu->queue_lock);
	if (how == KIT_WAIT_QUEUE_IDLE)
		CHECK(vkQueueWaitIdle(gpu->queue));
	else
		CHECK(vkDeviceWaitIdle(gpu->device));
	pthread_mutex_unlock(&gpu->queue_lock);
}
