/* MOCK_LOSE_AT_SUBMIT and MOCK_LOSE_AT_PRESENT: that call loses the device. From then on, every call that may report
 * the loss does. Submits are counted from the first present. */
#include <stdatomic.h>

#include "tests/mock/abilities.h"

#define THIS mock_loss

struct state {
	atomic_uint submits, presents;
	atomic_bool is_lost;
};

static bool is_lost(const void *handle)
{
	const struct state *state = STATE(handle);

	return state->is_lost;
}

static void count_call(VkQueue queue, atomic_uint *calls, const char *variable)
{
	struct state *state = STATE(queue);

	if (++*calls == (unsigned)mock_number(variable, 0)) {
		/* The game may now destroy what the driver would still be using. */
		CHECK(BELOW_ALONE(DeviceWaitIdle, mock_device_of(queue)));
		state->is_lost = true;
	}
}

static void count_submit(VkQueue queue)
{
	struct state *state = STATE(queue);

	if (state->presents > 0)
		count_call(queue, &state->submits, "MOCK_LOSE_AT_SUBMIT");
}

#define UNLESS_LOST(function, handle, ...) \
	(is_lost(handle) ? VK_ERROR_DEVICE_LOST : BELOW(function, handle, __VA_ARGS__))

static VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
	count_submit(queue);
	return UNLESS_LOST(QueueSubmit, queue, count, batches, fence);
}

static VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
	count_submit(queue);
	return UNLESS_LOST(QueueSubmit2, queue, count, batches, fence);
}

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	struct state *state = STATE(queue);

	count_call(queue, &state->presents, "MOCK_LOSE_AT_PRESENT");
	for (uint32_t i = 0; info->pResults && i < info->swapchainCount; i++)
		info->pResults[i] = VK_ERROR_DEVICE_LOST;
	return UNLESS_LOST(QueuePresentKHR, queue, info);
}

static VkResult hook_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout_ns,
                                         VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
	return UNLESS_LOST(AcquireNextImageKHR, device, swapchain, timeout_ns, semaphore, fence, index);
}

static VkResult hook_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                                   uint64_t timeout_ns)
{
	return UNLESS_LOST(WaitForFences, device, count, fences, all, timeout_ns);
}

static VkResult hook_GetFenceStatus(VkDevice device, VkFence fence)
{
	return UNLESS_LOST(GetFenceStatus, device, fence);
}

static VkResult hook_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
	return UNLESS_LOST(WaitSemaphores, device, info, timeout_ns);
}

static VkResult hook_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                         size_t bytes, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	return UNLESS_LOST(GetQueryPoolResults, device, pool, first, count, bytes, data, stride, flags);
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
	return is_lost(queue) ? VK_ERROR_DEVICE_LOST : BELOW_ALONE(QueueWaitIdle, queue);
}

static VkResult hook_DeviceWaitIdle(VkDevice device)
{
	return is_lost(device) ? VK_ERROR_DEVICE_LOST : BELOW_ALONE(DeviceWaitIdle, device);
}

static const struct mock_hook hooks[] = {
	HOOK(QueueSubmit),
	HOOK(QueueSubmit2),
	HOOK(QueuePresentKHR),
	HOOK(AcquireNextImageKHR),
	HOOK(WaitForFences),
	HOOK(GetFenceStatus),
	HOOK(WaitSemaphores),
	HOOK(GetQueryPoolResults),
	HOOK(QueueWaitIdle),
	HOOK(DeviceWaitIdle),
	{ 0 },
};

const struct mock_ability mock_loss = {
	.variables = { "MOCK_LOSE_AT_SUBMIT", "MOCK_LOSE_AT_PRESENT" },
	.hooks = hooks,
	.state_bytes = sizeof(struct state),
};
