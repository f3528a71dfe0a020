/* MOCK_LINGERING: the last present goes on using its first semaphore until its queue or device has been waited for. */
#include <stdatomic.h>

#include "tests/mock/abilities.h"

#define THIS mock_lingering

static _Atomic(VkSemaphore) in_use;

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	in_use = info->waitSemaphoreCount ? info->pWaitSemaphores[0] : VK_NULL_HANDLE;
	return BELOW(QueuePresentKHR, queue, info);
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
	in_use = VK_NULL_HANDLE;
	return BELOW_ALONE(QueueWaitIdle, queue);
}

static VkResult hook_DeviceWaitIdle(VkDevice device)
{
	in_use = VK_NULL_HANDLE;
	return BELOW_ALONE(DeviceWaitIdle, device);
}

static void hook_DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
	if (semaphore && semaphore == in_use)
		mock_complain("a semaphore was destroyed while a present may still wait on it");
	BELOW(DestroySemaphore, device, semaphore, allocator);
}

static const struct mock_hook hooks[] = {
	HOOK(QueuePresentKHR), HOOK(QueueWaitIdle), HOOK(DeviceWaitIdle), HOOK(DestroySemaphore), { 0 }
};

const struct mock_ability mock_lingering = { .variables = { "MOCK_LINGERING" }, .hooks = hooks };
