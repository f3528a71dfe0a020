/* Lets the abilities above use the driver's queues while the game does. */
#include <pthread.h>

#include "tests/mock/abilities.h"

#define THIS mock_queue_lock

#define RETURN_LOCKED(handle, call) \
	do { \
		pthread_mutex_lock(STATE(handle)); \
		VkResult result = call; \
		pthread_mutex_unlock(STATE(handle)); \
		return result; \
	} while (0)

static void start(VkDevice device, const VkDeviceCreateInfo *info)
{
	pthread_mutex_init(STATE(device), NULL);
}

static VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
	RETURN_LOCKED(queue, BELOW(QueueSubmit, queue, count, batches, fence));
}

static VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
	RETURN_LOCKED(queue, BELOW(QueueSubmit2, queue, count, batches, fence));
}

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	RETURN_LOCKED(queue, BELOW(QueuePresentKHR, queue, info));
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
	RETURN_LOCKED(queue, BELOW_ALONE(QueueWaitIdle, queue));
}

static VkResult hook_DeviceWaitIdle(VkDevice device)
{
	RETURN_LOCKED(device, BELOW_ALONE(DeviceWaitIdle, device));
}

static const struct mock_hook hooks[] = {
	HOOK(QueueSubmit), HOOK(QueueSubmit2), HOOK(QueuePresentKHR), HOOK(QueueWaitIdle), HOOK(DeviceWaitIdle), { 0 },
};

const struct mock_ability mock_queue_lock = {
	.hooks = hooks,
	.state_bytes = sizeof(pthread_mutex_t),
	.start = start,
};
