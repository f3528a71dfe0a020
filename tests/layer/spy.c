/* A layer to put below Culprit: it counts what reaches the queue after the first present, and prints that when the
 * device is destroyed; with SPY_TIMES, also when each present came, in ns. For a game with one instance, one device and
 * one thread. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "base/clock.h"
#include "base/macros.h"

static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;
static VkInstance the_instance;
static VkDevice the_device;
static unsigned presents, submits, command_buffers;
static int64_t presented_ns[1 << 14];

#define NEXT(name) ((PFN_##name)next_device_function(the_device, #name))

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator, VkInstance *instance)
{
	VkLayerInstanceCreateInfo *link = (void *)info->pNext;

	while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
		link = (void *)link->pNext;
	next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkResult result =
		((PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance"))(info, allocator, instance);
	the_instance = *instance;
	return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkDevice *device)
{
	PFN_vkCreateDevice create = (PFN_vkCreateDevice)next_instance_function(the_instance, "vkCreateDevice");
	VkLayerDeviceCreateInfo *link = (void *)info->pNext;

	while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
		link = (void *)link->pNext;
	next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkResult result = create(physical, info, allocator, device);
	the_device = *device;
	return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
	fprintf(stderr, "spy: {\"presents\":%u,\"submits\":%u,\"command_buffers\":%u}\n", presents, submits,
	        command_buffers);
	for (unsigned i = 0; getenv("SPY_TIMES") && i < MIN(presents, COUNT_OF(presented_ns)); i++)
		fprintf(stderr, "presented %" PRId64 "\n", presented_ns[i] - presented_ns[0]);
	NEXT(vkDestroyDevice)(device, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
	if (presents > 0) {
		submits++;
		for (uint32_t i = 0; i < count; i++)
			command_buffers += batches[i].commandBufferCount;
	}
	return NEXT(vkQueueSubmit)(queue, count, batches, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info)
{
	if (presents < COUNT_OF(presented_ns))
		presented_ns[presents] = clock_now_ns();
	presents++;
	return NEXT(vkQueuePresentKHR)(queue, info);
}

static PFN_vkVoidFunction find_hook(const char *name);

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance instance, const char *name)
{
	PFN_vkVoidFunction hook = find_hook(name);

	return hook || !next_instance_function ? hook : next_instance_function(instance, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice device, const char *name)
{
	PFN_vkVoidFunction hook = find_hook(name);

	return hook ? hook : next_device_function(device, name);
}

static PFN_vkVoidFunction find_hook(const char *name)
{
	static const struct {
		const char *name;
		PFN_vkVoidFunction function;
	} hooks[] = {
		{ "vkGetInstanceProcAddr", (PFN_vkVoidFunction)instance_function },
		{ "vkGetDeviceProcAddr", (PFN_vkVoidFunction)device_function },
		{ "vkCreateInstance", (PFN_vkVoidFunction)create_instance },
		{ "vkCreateDevice", (PFN_vkVoidFunction)create_device },
		{ "vkDestroyDevice", (PFN_vkVoidFunction)destroy_device },
		{ "vkQueueSubmit", (PFN_vkVoidFunction)submit },
		{ "vkQueuePresentKHR", (PFN_vkVoidFunction)present },
	};

	for (size_t i = 0; i < COUNT_OF(hooks); i++) {
		if (strcmp(name, hooks[i].name) == 0)
			return hooks[i].function;
	}
	return NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = instance_function;
	pVersionStruct->pfnGetDeviceProcAddr = device_function;
	return VK_SUCCESS;
}
