/* A GPU's location as Vulkan reports it. A zeroed address is unknown. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gpu_address {
	bool has_pci; /* From VkPhysicalDevicePCIBusInfoPropertiesEXT. */
	uint32_t domain, bus, device, function;
	bool has_node; /* From VkPhysicalDeviceDrmPropertiesEXT: the render node, or else the primary one. */
	uint32_t major, minor;
};
