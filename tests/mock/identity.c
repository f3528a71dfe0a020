/* MOCK_DRIVER_INFO: what the driver says of its release, such as "Mesa 25.0.7". */
#include <stdio.h>
#include <stdlib.h>

#include "tests/mock/abilities.h"

#define THIS mock_identity

static void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
	VkPhysicalDeviceDriverProperties *driver =
		mock_chain_find(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);

	BELOW(GetPhysicalDeviceProperties2, physical, properties);
	if (driver)
		snprintf(driver->driverInfo, sizeof(driver->driverInfo), "%s", getenv("MOCK_DRIVER_INFO"));
}

static const struct mock_hook hooks[] = { HOOK(GetPhysicalDeviceProperties2), { 0 } };

const struct mock_ability mock_identity = { .variables = { "MOCK_DRIVER_INFO" }, .hooks = hooks };
