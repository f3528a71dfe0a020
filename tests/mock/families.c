/* MOCK_QUEUES: three queue families, all of which are the first queue of the driver's graphics family. */
#include <stdlib.h>

#include "tests/mock/abilities.h"

#define THIS mock_families

static uint32_t real_family(VkPhysicalDevice physical, VkQueueFamilyProperties *properties)
{
	VkQueueFamilyProperties real[16];
	uint32_t count = COUNT_OF(real), family = 0;

	BELOW(GetPhysicalDeviceQueueFamilyProperties, physical, &count, real);
	while (family + 1 < count && !(real[family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
		family++;
	if (properties)
		*properties = real[family];
	return family;
}

static void hook_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *room,
                                                        VkQueueFamilyProperties *answer)
{
	static const VkQueueFlags flags[FAMILY_COUNT] = {
		[FAMILY_GRAPHICS] = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
		[FAMILY_COMPUTE] = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
		[FAMILY_TRANSFER] = VK_QUEUE_TRANSFER_BIT,
	};
	VkQueueFamilyProperties families[FAMILY_COUNT];

	for (size_t i = 0; i < FAMILY_COUNT; i++) {
		real_family(physical, &families[i]);
		families[i].queueFlags = flags[i];
		families[i].queueCount = FAMILY_QUEUES;
	}
	MOCK_LIST(families, room, answer);
}

static void hook_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical, uint32_t *room,
                                                         VkQueueFamilyProperties2 *answer)
{
	VkQueueFamilyProperties plain[FAMILY_COUNT];

	hook_GetPhysicalDeviceQueueFamilyProperties(physical, room, answer ? plain : NULL);
	for (uint32_t i = 0; answer && i < *room; i++)
		answer[i].queueFamilyProperties = plain[i];
}

static VkResult hook_GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice physical, uint32_t family,
                                                        VkSurfaceKHR surface, VkBool32 *supported)
{
	*supported = VK_FALSE;
	if (family != FAMILY_GRAPHICS)
		return VK_SUCCESS;
	return BELOW(GetPhysicalDeviceSurfaceSupportKHR, physical, real_family(physical, NULL), surface, supported);
}

static VkResult hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDevice *device)
{
	const VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
		.queueFamilyIndex = real_family(physical, NULL),
		.queueCount = 1,
		.pQueuePriorities = &(const float){ 1 },
	};
	VkDeviceCreateInfo real = *info;

	real.queueCreateInfoCount = 1;
	real.pQueueCreateInfos = &queue;
	return BELOW(CreateDevice, physical, &real, allocator, device);
}

static void hook_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
	BELOW(GetDeviceQueue, device, real_family(mock_physical_of(device), NULL), 0, queue);
}

static VkResult hook_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                       const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
	VkCommandPoolCreateInfo real = *info;

	real.queueFamilyIndex = real_family(mock_physical_of(device), NULL);
	return BELOW(CreateCommandPool, device, &real, allocator, pool);
}

#define UNSHARED_HOOK(function, info_type, handle_type, mode) \
	static VkResult hook_##function(VkDevice device, const info_type *info, const VkAllocationCallbacks *allocator, \
	                                handle_type handle) \
	{ \
		info_type real = *info; \
\
		real.mode = VK_SHARING_MODE_EXCLUSIVE; \
		real.queueFamilyIndexCount = 0; \
		return BELOW(function, device, &real, allocator, handle); \
	}

UNSHARED_HOOK(CreateBuffer, VkBufferCreateInfo, VkBuffer *, sharingMode)
UNSHARED_HOOK(CreateImage, VkImageCreateInfo, VkImage *, sharingMode)
UNSHARED_HOOK(CreateSwapchainKHR, VkSwapchainCreateInfoKHR, VkSwapchainKHR *, imageSharingMode)

/* Returns a copy of barriers of any kind, with no transfer between queue families. The two family indices are adjacent
 * in every kind of barrier. */
static void *copy_unowned(const void *barriers, uint32_t count, size_t each_bytes, size_t indices_at)
{
	char *copy = mock_copy(barriers, count, each_bytes);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t *indices = (void *)(copy + i * each_bytes + indices_at);

		indices[0] = indices[1] = VK_QUEUE_FAMILY_IGNORED;
	}
	return copy;
}

#define UNOWNED(type, barriers, count) copy_unowned(barriers, count, sizeof(type), offsetof(type, srcQueueFamilyIndex))

static void hook_CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                                    VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
                                    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                    const VkImageMemoryBarrier *images)
{
	void *real_buffers = UNOWNED(VkBufferMemoryBarrier, buffers, buffer_count);
	void *real_images = UNOWNED(VkImageMemoryBarrier, images, image_count);

	BELOW(CmdPipelineBarrier, commands, from, to, flags, memory_count, memory, buffer_count, real_buffers, image_count,
	      real_images);
	free(real_buffers);
	free(real_images);
}

static void hook_CmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo *info)
{
	void *real_buffers = UNOWNED(VkBufferMemoryBarrier2, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
	void *real_images = UNOWNED(VkImageMemoryBarrier2, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
	VkDependencyInfo real = *info;

	real.pBufferMemoryBarriers = real_buffers;
	real.pImageMemoryBarriers = real_images;
	BELOW(CmdPipelineBarrier2, commands, &real);
	free(real_buffers);
	free(real_images);
}

static const struct mock_hook hooks[] = {
	HOOK(GetPhysicalDeviceQueueFamilyProperties),
	HOOK(GetPhysicalDeviceQueueFamilyProperties2),
	HOOK(GetPhysicalDeviceSurfaceSupportKHR),
	HOOK(CreateDevice),
	HOOK(GetDeviceQueue),
	HOOK(CreateCommandPool),
	HOOK(CreateBuffer),
	HOOK(CreateImage),
	HOOK(CreateSwapchainKHR),
	HOOK(CmdPipelineBarrier),
	HOOK(CmdPipelineBarrier2),
	{ 0 },
};

const struct mock_ability mock_families = { .variables = { PRETENDED_GPU }, .hooks = hooks };
