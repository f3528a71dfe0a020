#include "layer/timing/batch_fences.h"

#include "base/units.h"
#include "layer/gpu_objects.h"
#include "layer/timing/query_allocator.h"

VkResult batch_fences_init(struct batch_fences *fences, const struct device *device)
{
	VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

	for (size_t i = 0; i < BATCH_FENCES; i++)
		TRY(GPU_MAKE(device, CreateFence, &info, &fences->fences[i]));
	return VK_SUCCESS;
}

void batch_fences_finish(struct batch_fences *fences, const struct device *device)
{
	/* The last fence was submitted after the work that the game has waited for. */
	if (fences->submitted != fences->collected && !device->lost)
		gpu_await(device, fences->fences[(fences->submitted - 1) % BATCH_FENCES], NS_PER_S);
	for (size_t i = 0; i < BATCH_FENCES && fences->fences[i]; i++)
		device->vk.DestroyFence(device->handle, fences->fences[i], NULL);
}

void batch_fences_submit(struct batch_fences *fences, const struct queue *queue, uint32_t batches)
{
	uint32_t index = fences->submitted % BATCH_FENCES;

	if (fences->submitted - fences->collected == BATCH_FENCES ||
	    !query_allocator_check(queue->device,
	                           queue->device->vk.QueueSubmit(queue->handle, 0, NULL, fences->fences[index])))
		return;
	fences->batches[index] = batches;
	fences->submitted++;
}

uint32_t batch_fences_collect(struct batch_fences *fences, const struct device *device)
{
	for (; fences->collected != fences->submitted; fences->collected++) {
		uint32_t index = fences->collected % BATCH_FENCES;

		if (!query_allocator_check(device, device->vk.GetFenceStatus(device->handle, fences->fences[index])) ||
		    !query_allocator_check(device, device->vk.ResetFences(device->handle, 1, &fences->fences[index])))
			break;
		fences->batches_done = fences->batches[index];
	}
	return fences->batches_done;
}
