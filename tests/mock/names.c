/* Keeps debug names from the driver, which would take the mock's own handles for its objects. */
#include "tests/mock/abilities.h"

static VkResult hook_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
	return VK_SUCCESS;
}

static VkResult hook_DebugMarkerSetObjectNameEXT(VkDevice device, const VkDebugMarkerObjectNameInfoEXT *info)
{
	return VK_SUCCESS;
}

static const struct mock_hook hooks[] = { HOOK(SetDebugUtilsObjectNameEXT), HOOK(DebugMarkerSetObjectNameEXT), { 0 } };

const struct mock_ability mock_names = { .hooks = hooks };
