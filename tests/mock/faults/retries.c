/* Wrappers for the kit's calls that Culprit adds work to. Each prints its errors, and tries again where the
 * specification lets a game do so. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/game/kit/internal.h"

#define TRIES 3
#define NEXT(name) ((PFN_##name)dlsym(RTLD_NEXT, #name))

static VkQueue used_queue;

static bool is_worth_a_retry(const char *call, VkResult result, int *tries)
{
	if (result >= 0)
		return false;
	fprintf(stderr, "saw %s %d\n", call, result);
	if (result != VK_ERROR_DEVICE_LOST && result != VK_ERROR_SURFACE_LOST_KHR && result != VK_ERROR_OUT_OF_DATE_KHR &&
	    ++*tries < TRIES)
		return true;
	/* The game may exit now, and an exit can crash any driver that is still working. */
	if (used_queue)
		vkQueueWaitIdle(used_queue);
	return false;
}

/* Exits if the device is lost, since the kit would go on to use an object that was never made. */
static VkResult unless_lost(VkResult result)
{
	if (result == VK_ERROR_DEVICE_LOST)
		exit(EXIT_FAILURE);
	return result;
}

VkResult vkCreateDevice(VkPhysicalDevice physicalDevice, const VkDeviceCreateInfo *pCreateInfo,
                        const VkAllocationCallbacks *pAllocator, VkDevice *pDevice)
{
	VkResult result;
	int tries = 0;

	do
		result = NEXT(vkCreateDevice)(physicalDevice, pCreateInfo, pAllocator, pDevice);
	while (is_worth_a_retry(__func__, result, &tries));
	return unless_lost(result);
}

VkResult vkCreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *pCreateInfo,
                              const VkAllocationCallbacks *pAllocator, VkSwapchainKHR *pSwapchain)
{
	VkSwapchainCreateInfoKHR info = *pCreateInfo;
	VkResult result;
	int tries = 0;

	do {
		result = NEXT(vkCreateSwapchainKHR)(device, &info, pAllocator, pSwapchain);
		info.oldSwapchain = VK_NULL_HANDLE;
	} while (is_worth_a_retry(__func__, result, &tries));
	return unless_lost(result);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo *pSubmits, VkFence fence)
{
	VkResult result;
	int tries = 0;

	used_queue = queue;
	do
		result = NEXT(vkQueueSubmit)(queue, submitCount, pSubmits, fence);
	while (is_worth_a_retry(__func__, result, &tries));
	return result;
}

VkResult vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *pPresentInfo)
{
	VkResult result;
	int tries = 0;

	do
		result = NEXT(vkQueuePresentKHR)(queue, pPresentInfo);
	while (is_worth_a_retry(__func__, result, &tries));
	return result;
}
