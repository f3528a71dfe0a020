/* Frames in flight: recording, submitting and timing them. */
#include <string.h>

#include "tests/game/kit/internal.h"

void kit_slots_init(struct kit_window *window)
{
	static const VkSemaphoreCreateInfo semaphore = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };
	static const VkFenceCreateInfo fence = {
		.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
		.flags = VK_FENCE_CREATE_SIGNALED_BIT,
	};
	static const VkQueryPoolCreateInfo timestamps = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.queryType = VK_QUERY_TYPE_TIMESTAMP,
		.queryCount = 2,
	};
	VkDevice device = window->gpu->device;
	VkCommandBuffer commands[FRAMES_IN_FLIGHT * KIT_BATCHES_MAX];

	window->pool = kit_pool_create(window->gpu, commands, FRAMES_IN_FLIGHT * KIT_BATCHES_MAX);
	for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
		struct kit_slot *slot = &window->slots[i];

		memcpy(slot->commands, &commands[i * KIT_BATCHES_MAX], sizeof(slot->commands));
		CHECK(vkCreateSemaphore(device, &semaphore, NULL, &slot->acquired));
		CHECK(vkCreateFence(device, &fence, NULL, &slot->done));
		if (window->options.timestamps)
			CHECK(vkCreateQueryPool(device, &timestamps, NULL, &slot->timestamps));
	}
}

void kit_slots_finish(struct kit_window *window)
{
	VkDevice device = window->gpu->device;

	for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
		vkDestroyQueryPool(device, window->slots[i].timestamps, NULL);
		vkDestroyFence(device, window->slots[i].done, NULL);
		vkDestroySemaphore(device, window->slots[i].acquired, NULL);
	}
	vkDestroyCommandPool(device, window->pool, NULL);
}

static void record_batch(const struct kit_window *window, const struct kit_frame *frame, unsigned index, unsigned count)
{
	const struct kit_slot *slot = &window->slots[window->slot_index];
	VkCommandBuffer commands = slot->commands[index];

	kit_commands_begin(commands);
	if (index == 0 && slot->timestamps) {
		vkCmdResetQueryPool(commands, slot->timestamps, 0, 2);
		vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slot->timestamps, 0);
	}
	kit_load_record(window->gpu, commands, frame->gpu_ns / count);
	if (index == count - 1) {
		kit_scene_record(window, commands, frame->time_s);
		if (slot->timestamps)
			vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slot->timestamps, 1);
	}
	CHECK(vkEndCommandBuffer(commands));
}

void kit_draw(struct kit_window *window, const struct kit_frame *frame)
{
	unsigned count = CLAMP(frame->batches, 1, KIT_BATCHES_MAX);
	struct kit_batch batches[KIT_BATCHES_MAX + 1] = { 0 };
	struct kit_batch *filled = frame->empty_batches ? batches + 1 : batches;

	window->slot_index = (window->slot_index + 1) % FRAMES_IN_FLIGHT;
	const struct kit_slot *slot = &window->slots[window->slot_index];
	kit_window_wait(window, KIT_WAIT_FENCE);
	CHECK(vkResetFences(window->gpu->device, 1, &slot->done));
	kit_swapchain_acquire(window, slot->acquired);

	for (unsigned i = 0; i < count; i++) {
		record_batch(window, frame, i, count);
		filled[i].commands = slot->commands[i];
	}
	filled[count - 1].wait = slot->acquired;
	filled[count - 1].signal = window->images[window->image_index].drawn;
	if (frame->empty_batches) {
		kit_submit(window->gpu, batches, count + 1, VK_NULL_HANDLE);
		kit_submit(window->gpu, NULL, 0, slot->done);
	} else {
		kit_submit(window->gpu, batches, count, slot->done);
	}
}

void kit_window_wait(struct kit_window *window, enum kit_wait how)
{
	if (how == KIT_WAIT_FENCE)
		CHECK(vkWaitForFences(window->gpu->device, 1, &window->slots[window->slot_index].done, VK_TRUE, UINT64_MAX));
	else
		kit_wait_idle(window->gpu, how);
}

int64_t kit_window_gpu_ns(struct kit_window *window)
{
	const struct kit_gpu *gpu = window->gpu;
	uint64_t ticks[2];

	/* Until the frame's reset has run, the queries would still answer for an earlier frame. */
	kit_window_wait(window, KIT_WAIT_FENCE);
	CHECK(vkGetQueryPoolResults(gpu->device, window->slots[window->slot_index].timestamps, 0, 2, sizeof(ticks), ticks,
	                            sizeof(ticks[0]), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
	return (int64_t)((double)(ticks[1] - ticks[0]) * gpu->properties.limits.timestampPeriod);
}
