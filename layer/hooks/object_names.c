/* Hooks for the debug names that the game gives its objects. */
#include "layer/cmdbuf/pass_objects.h"
#include "session/intake/intake.h"

static void note_name(const struct device *device, VkObjectType type, uint64_t object, const char *name)
{
	if (type == VK_OBJECT_TYPE_PIPELINE)
		pipeline_name_set(&intake.pipeline_names, object, name);
	else
		pass_object_name(device, type, object, name);
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                                                      const VkDebugUtilsObjectNameInfoEXT *info)
{
	const struct device *device = device_of(handle);
	/* This function belongs to an instance extension, so the loader can call the hook even if the device lacks it. */
	PFN_vkSetDebugUtilsObjectNameEXT next = device->vk.SetDebugUtilsObjectNameEXT
	                                            ? device->vk.SetDebugUtilsObjectNameEXT
	                                            : device->instance->vk.SetDebugUtilsObjectNameEXT;

	note_name(device, info->objectType, info->objectHandle, info->pObjectName);
	return next(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_DebugMarkerSetObjectNameEXT(VkDevice handle,
                                                                       const VkDebugMarkerObjectNameInfoEXT *info)
{
	const struct device *device = device_of(handle);

	/* The two enumerations agree on all the types of Vulkan 1.0. */
	note_name(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
	return device->vk.DebugMarkerSetObjectNameEXT(handle, info);
}

const struct hook name_hooks[] = { HOOK(DebugMarkerSetObjectNameEXT), HOOK(SetDebugUtilsObjectNameEXT), { 0 } };
