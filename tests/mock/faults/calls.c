/* The Vulkan calls that can be made to fail with FAULT_RESULT. The validation layer lies below, and is left in the
 * state that the specification gives for such a failure. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "tests/layer/thin.h"
#include "tests/mock/faults/faults.h"

/* What a failed call has written is undefined, with a few exceptions. */
#define SPOIL(output) memset(output, 0x5A, sizeof(*(output)))
#define CLEAR(outputs, count) memset(outputs, 0, (count) * sizeof(*(outputs)))

static PFN_vkCreateDevice next_CreateDevice;
static PFN_vkCreateSwapchainKHR next_CreateSwapchainKHR;
static PFN_vkDestroySwapchainKHR next_DestroySwapchainKHR;
static PFN_vkDeviceWaitIdle next_DeviceWaitIdle;
static PFN_vkEndCommandBuffer next_EndCommandBuffer;
static PFN_vkQueuePresentKHR next_QueuePresentKHR;
static PFN_vkQueueSubmit next_QueueSubmit;
static PFN_vkQueueWaitIdle next_QueueWaitIdle;
static PFN_vkResetCommandBuffer next_ResetCommandBuffer;

static VkQueue the_queue; /* The game uses only one queue. */
/* Any thread may lose the device, and then waits for the queue under this lock. */
static pthread_mutex_t queues_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_lost;
static atomic_uint submits, presents;

bool faults_lost_the_device(void)
{
	return is_lost;
}

unsigned faults_submits(void)
{
	return submits;
}

unsigned faults_presents(void)
{
	return presents;
}

static VkResult failure(void)
{
	const char *number = getenv("FAULT_RESULT");
	VkResult result = number ? (VkResult)strtol(number, NULL, 10) : VK_ERROR_OUT_OF_HOST_MEMORY;

	if (result == VK_ERROR_DEVICE_LOST) {
		pthread_mutex_lock(&queues_lock);
		if (the_queue)
			next_QueueWaitIdle(the_queue);
		is_lost = true;
		pthread_mutex_unlock(&queues_lock);
	}
	return result;
}

#define ON_QUEUES(call) \
	pthread_mutex_lock(&queues_lock); \
	VkResult result = is_lost ? VK_ERROR_DEVICE_LOST : (call); \
	pthread_mutex_unlock(&queues_lock)

static VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
	if (!is_lost && FAILS("vkQueueSubmit"))
		return failure();
	ON_QUEUES(next_QueueSubmit(the_queue = queue, count, batches, fence));
	submits++;
	return result;
}

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	VkResult failed = !is_lost && FAILS("vkQueuePresentKHR") ? failure() : VK_SUCCESS;

	/* Only these errors leave the semaphores and the images as they were. */
	if (failed == VK_ERROR_OUT_OF_HOST_MEMORY || failed == VK_ERROR_OUT_OF_DEVICE_MEMORY)
		return failed;
	ON_QUEUES(next_QueuePresentKHR(queue, info));
	presents++;
	result = failed ? failed : result;
	for (uint32_t i = 0; result < 0 && info->pResults && i < info->swapchainCount; i++)
		info->pResults[i] = result;
	return result;
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
	ON_QUEUES(next_QueueWaitIdle(queue));
	return result;
}

static VkResult hook_DeviceWaitIdle(VkDevice device)
{
	ON_QUEUES(next_DeviceWaitIdle(device));
	return result;
}

static void hook_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain, const VkAllocationCallbacks *allocator)
{
	next_DestroySwapchainKHR(device, swapchain, allocator);
}

static VkResult hook_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                        const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
	if (is_lost)
		return VK_ERROR_DEVICE_LOST;

	/* Even a failed creation retires the old swapchain. */
	VkResult result = next_CreateSwapchainKHR(device, info, allocator, swapchain);

	if (result != VK_SUCCESS || !FAILS("vkCreateSwapchainKHR"))
		return result;
	next_DestroySwapchainKHR(device, *swapchain, allocator);
	SPOIL(swapchain); /* NOLINT(bugprone-sizeof-expression) */
	return failure();
}

static VkResult hook_ResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags flags)
{
	return next_ResetCommandBuffer(commands, flags);
}

/* After a failure, the buffer is neither being recorded nor fit to run. */
static VkResult hook_EndCommandBuffer(VkCommandBuffer commands)
{
	VkResult result = next_EndCommandBuffer(commands);

	if (!FAILS("vkEndCommandBuffer"))
		return result;
	next_ResetCommandBuffer(commands, 0);
	return failure();
}

static VkResult hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDevice *device)
{
	/* The call comes by way of thin.c. */
	if (site_fails("vkCreateDevice", NULL))
		return failure();
	is_lost = false;
	return next_CreateDevice(physical, info, allocator, device);
}

/* X(name, whether it tells of a lost device, what a failure does to its outputs, parameters, arguments) */
/* clang-format off */
#define CREATION(X, Name) \
	X(Create##Name, false, SPOIL(made), \
	  (VkDevice device, const Vk##Name##CreateInfo *info, const VkAllocationCallbacks *allocator, Vk##Name *made), \
	  (device, info, allocator, made))
#define PIPELINES(X, Kind) \
	X(Create##Kind##Pipelines, false, CLEAR(made, count), \
	  (VkDevice device, VkPipelineCache cache, uint32_t count, const Vk##Kind##PipelineCreateInfo *infos, \
	   const VkAllocationCallbacks *allocator, VkPipeline *made), (device, cache, count, infos, allocator, made))
#define BINDING(X, Name) \
	X(Bind##Name##Memory, false, , (VkDevice device, Vk##Name bound, VkDeviceMemory memory, VkDeviceSize offset), \
	  (device, bound, memory, offset))

#define DEVICE_CALLS(X) \
	CREATION(X, Buffer) CREATION(X, CommandPool) CREATION(X, DescriptorPool) CREATION(X, DescriptorSetLayout) \
	CREATION(X, Fence) CREATION(X, Framebuffer) CREATION(X, Image) CREATION(X, ImageView) CREATION(X, PipelineLayout) \
	CREATION(X, QueryPool) CREATION(X, RenderPass) CREATION(X, Sampler) CREATION(X, Semaphore) CREATION(X, ShaderModule) \
	PIPELINES(X, Compute) PIPELINES(X, Graphics) BINDING(X, Buffer) BINDING(X, Image) \
	X(AcquireNextImageKHR, true, , \
	  (VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout_ns, VkSemaphore semaphore, VkFence fence, \
	   uint32_t *index), (device, swapchain, timeout_ns, semaphore, fence, index)) \
	X(AcquireProfilingLockKHR, false, , (VkDevice device, const VkAcquireProfilingLockInfoKHR *info), (device, info)) \
	X(AllocateCommandBuffers, false, CLEAR(made, info->commandBufferCount), \
	  (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made), (device, info, made)) \
	X(AllocateDescriptorSets, false, CLEAR(made, info->descriptorSetCount), \
	  (VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *made), (device, info, made)) \
	X(AllocateMemory, false, SPOIL(made), \
	  (VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator, VkDeviceMemory *made), \
	  (device, info, allocator, made)) \
	X(BeginCommandBuffer, false, , (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info), (commands, info)) \
	X(GetCalibratedTimestampsEXT, false, SPOIL(stamps), \
	  (VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT *infos, uint64_t *stamps, uint64_t *deviation), \
	  (device, count, infos, stamps, deviation)) \
	X(GetFenceStatus, true, , (VkDevice device, VkFence fence), (device, fence)) \
	X(GetQueryPoolResults, true, , \
	  (VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t bytes, void *data, VkDeviceSize stride, \
	   VkQueryResultFlags flags), (device, pool, first, count, bytes, data, stride, flags)) \
	X(GetSwapchainImagesKHR, false, SPOIL(count), \
	  (VkDevice device, VkSwapchainKHR swapchain, uint32_t *count, VkImage *images), (device, swapchain, count, images)) \
	X(MapMemory, false, SPOIL(data), \
	  (VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize bytes, VkMemoryMapFlags flags, \
	   void **data), (device, memory, offset, bytes, flags, data)) \
	X(ResetFences, false, , (VkDevice device, uint32_t count, const VkFence *fences), (device, count, fences)) \
	X(WaitForFences, true, , (VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout_ns), \
	  (device, count, fences, all, timeout_ns)) \
	X(WaitForPresentKHR, true, , (VkDevice device, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout_ns), \
	  (device, swapchain, id, timeout_ns))

#define INSTANCE_CALLS(X) \
	X(EnumerateDeviceExtensionProperties, false, SPOIL(count), \
	  (VkPhysicalDevice physical, const char *layer, uint32_t *count, VkExtensionProperties *all), \
	  (physical, layer, count, all)) \
	X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, false, SPOIL(count), \
	  (VkPhysicalDevice physical, uint32_t family, uint32_t *count, VkPerformanceCounterKHR *counters, \
	   VkPerformanceCounterDescriptionKHR *words), (physical, family, count, counters, words)) \
	X(GetPhysicalDeviceCalibrateableTimeDomainsEXT, false, SPOIL(count), \
	  (VkPhysicalDevice physical, uint32_t *count, VkTimeDomainEXT *all), (physical, count, all)) \
	X(GetPhysicalDeviceSurfaceCapabilitiesKHR, false, SPOIL(answer), \
	  (VkPhysicalDevice physical, VkSurfaceKHR surface, VkSurfaceCapabilitiesKHR *answer), (physical, surface, answer)) \
	X(GetPhysicalDeviceSurfacePresentModesKHR, false, SPOIL(count), \
	  (VkPhysicalDevice physical, VkSurfaceKHR surface, uint32_t *count, VkPresentModeKHR *all), \
	  (physical, surface, count, all)) \
	X(GetPhysicalDeviceSurfaceSupportKHR, false, SPOIL(answer), \
	  (VkPhysicalDevice physical, uint32_t family, VkSurfaceKHR surface, VkBool32 *answer), \
	  (physical, family, surface, answer))
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define DEFINE_HOOK(name, tells_of_loss, damage, parameters, arguments) \
	static PFN_vk##name next_##name; \
\
	static VkResult hook_##name parameters \
	{ \
		if (tells_of_loss && is_lost) \
			return VK_ERROR_DEVICE_LOST; \
		if (!FAILS("vk" #name)) \
			return next_##name arguments; \
		damage; \
		return failure(); \
	}

DEVICE_CALLS(DEFINE_HOOK)
INSTANCE_CALLS(DEFINE_HOOK)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#define DEVICE_HOOK(name, ...) THIN_HOOK(name),
#define INSTANCE_HOOK(name, ...) THIN_INSTANCE_HOOK(name),

const struct thin_hook thin_hooks[] = {
	THIN_INSTANCE_HOOK(CreateDevice), THIN_HOOK(CreateSwapchainKHR),
	THIN_HOOK(DestroySwapchainKHR),   THIN_HOOK(DeviceWaitIdle),
	THIN_HOOK(EndCommandBuffer),      THIN_HOOK(QueuePresentKHR),
	THIN_HOOK(QueueSubmit),           THIN_HOOK(QueueWaitIdle),
	THIN_HOOK(ResetCommandBuffer),    DEVICE_CALLS(DEVICE_HOOK) INSTANCE_CALLS(INSTANCE_HOOK){ 0 },
};
