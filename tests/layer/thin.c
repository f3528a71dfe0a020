#include "tests/layer/thin.h"

#include <string.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;
static VkInstance the_instance;

static PFN_vkVoidFunction find_in(const struct thin_hook *hook, const char *name)
{
	while (hook->name && strcmp(name, hook->name) != 0)
		hook++;
	return hook->function;
}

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
	for (const struct thin_hook *hook = thin_hooks; hook->name && result == VK_SUCCESS; hook++)
		if (hook->is_of_instance)
			*hook->next = next_instance_function(*instance, hook->name);
	return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkDevice *device)
{
	PFN_vkVoidFunction own = find_in(thin_hooks, "vkCreateDevice");
	PFN_vkCreateDevice create =
		(PFN_vkCreateDevice)(own ? own : next_instance_function(the_instance, "vkCreateDevice"));
	VkLayerDeviceCreateInfo *link = (void *)info->pNext;

	while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
		link = (void *)link->pNext;
	next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkResult result = create(physical, info, allocator, device);

	for (const struct thin_hook *hook = thin_hooks; hook->name && result == VK_SUCCESS; hook++)
		if (!hook->is_of_instance)
			*hook->next = next_device_function(*device, hook->name);
	return result;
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
	static const struct thin_hook ours[] = {
		{ "vkGetInstanceProcAddr", (PFN_vkVoidFunction)instance_function, NULL, false },
		{ "vkGetDeviceProcAddr", (PFN_vkVoidFunction)device_function, NULL, false },
		{ "vkCreateInstance", (PFN_vkVoidFunction)create_instance, NULL, false },
		{ "vkCreateDevice", (PFN_vkVoidFunction)create_device, NULL, false },
		{ 0 },
	};
	PFN_vkVoidFunction hook = find_in(ours, name);

	return hook ? hook : find_in(thin_hooks, name);
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = instance_function;
	pVersionStruct->pfnGetDeviceProcAddr = device_function;
	return VK_SUCCESS;
}
