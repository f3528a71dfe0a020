#include "layer/dispatch.h"

#include "enum_names.inc"

#define LOAD_TYPED(name, type) vk->name = (type)find(handle, "vk" #name);
#define LOAD_KNOWN(name) LOAD_TYPED(name, PFN_vk##name)

void dispatch_load_instance(struct instance_dispatch *vk, VkInstance handle, PFN_vkGetInstanceProcAddr find)
{
	vk->GetInstanceProcAddr = find;
	INSTANCE_FUNCTIONS(LOAD_KNOWN, LOAD_TYPED)
}

void dispatch_load_device(struct device_dispatch *vk, VkDevice handle, PFN_vkGetDeviceProcAddr find)
{
	vk->GetDeviceProcAddr = find;
	DEVICE_FUNCTIONS(LOAD_KNOWN, LOAD_TYPED)
}

const char *result_name(VkResult result)
{
	return string_VkResult(result);
}

const char *format_name(VkFormat format)
{
	return string_VkFormat(format);
}

const char *color_space_name(VkColorSpaceKHR color_space)
{
	return string_VkColorSpaceKHR(color_space);
}
