#include "layer/buffers/receipts.h"

#include "base/units.h"
#include "layer/buffers/stock.h"
#include "layer/gpu_objects.h"

VkResult receipts_init(struct receipts *receipts, const struct device *device)
{
	VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	for (size_t i = 0; i < RECEIPTS; i++)
		TRY(GPU_MAKE(device, CreateFence, &info, &receipts->fences[i]));
	return VK_SUCCESS;
}

void receipts_finish(struct receipts *receipts, const struct device *device)
{
	/* The last was submitted after the work that the game has waited for. */
	if (receipts->asked != receipts->collected && !device->lost)
		gpu_await(device, receipts->fences[(receipts->asked - 1) % RECEIPTS], NS_PER_S);
	for (size_t i = 0; i < RECEIPTS && receipts->fences[i]; i++)
		device->vk.DestroyFence(device->handle, receipts->fences[i], NULL);
}

void receipts_ask(struct receipts *receipts, const struct queue *queue, uint32_t batches)
{
	uint32_t index = receipts->asked % RECEIPTS;

	if (receipts->asked - receipts->collected == RECEIPTS ||
	    !stock_check(queue->device, queue->device->vk.QueueSubmit(queue->handle, 0, NULL, receipts->fences[index])))
		return;
	receipts->batches[index] = batches;
	receipts->asked++;
}

uint32_t receipts_collect(struct receipts *receipts, const struct device *device)
{
	for (; receipts->collected != receipts->asked; receipts->collected++) {
		uint32_t index = receipts->collected % RECEIPTS;

		if (!stock_check(device, device->vk.GetFenceStatus(device->handle, receipts->fences[index])) ||
		    !stock_check(device, device->vk.ResetFences(device->handle, 1, &receipts->fences[index])))
			break;
		receipts->batches_done = receipts->batches[index];
	}
	return receipts->batches_done;
}
