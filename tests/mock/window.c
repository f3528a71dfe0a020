/* Faults of the window. While the file that MOCK_MINIMISED names exists, the surface has no size and its swapchains are
 * out of date. Once the file that MOCK_HUNG_UP names exists, the connection to the display counts as closed, so a wait
 * for a present is a misuse. MOCK_STALL_AT_PRESENT is the number of a present that takes three seconds to begin. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/mock/abilities.h"

#define THIS mock_window
#define STALL_S 3

static bool is_there(const char *variable)
{
	const char *path = getenv(variable);

	return path && access(path, F_OK) == 0;
}

static VkResult hook_GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                             VkSurfaceCapabilitiesKHR *capabilities)
{
	VkResult result = BELOW(GetPhysicalDeviceSurfaceCapabilitiesKHR, physical, surface, capabilities);

	if (is_there("MOCK_MINIMISED"))
		capabilities->currentExtent = capabilities->minImageExtent = capabilities->maxImageExtent = (VkExtent2D){ 0 };
	return result;
}

static VkResult hook_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout_ns,
                                         VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
	if (is_there("MOCK_MINIMISED"))
		return VK_ERROR_OUT_OF_DATE_KHR;
	return BELOW(AcquireNextImageKHR, device, swapchain, timeout_ns, semaphore, fence, index);
}

/* A present that is out of date still takes its semaphores. */
static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	static atomic_uint presents;

	if (++presents == (unsigned)mock_number("MOCK_STALL_AT_PRESENT", 0))
		sleep(STALL_S);

	VkResult result = BELOW(QueuePresentKHR, queue, info);

	if (!is_there("MOCK_MINIMISED"))
		return result;
	for (uint32_t i = 0; info->pResults && i < info->swapchainCount; i++)
		info->pResults[i] = VK_ERROR_OUT_OF_DATE_KHR;
	return VK_ERROR_OUT_OF_DATE_KHR;
}

static VkResult hook_WaitForPresentKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout_ns)
{
	VkResult result = BELOW(WaitForPresentKHR, device, swapchain, id, timeout_ns);

	if (is_there("MOCK_HUNG_UP"))
		mock_complain("a wait for a present used the connection to the display after the game had closed it");
	return result;
}

static const struct mock_hook hooks[] = {
	HOOK(GetPhysicalDeviceSurfaceCapabilitiesKHR),
	HOOK(AcquireNextImageKHR),
	HOOK(QueuePresentKHR),
	HOOK(WaitForPresentKHR),
	{ 0 },
};

const struct mock_ability mock_window = {
	.variables = { "MOCK_MINIMISED", "MOCK_HUNG_UP", "MOCK_STALL_AT_PRESENT" },
	.hooks = hooks,
};
