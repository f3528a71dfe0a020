/* Finds what a physical device supports, and which extensions to add to the game's request for a device. */
#pragma once

#include "layer/hooks/device_request.h"
#include "session/frontend.h"

/* Fills device->caps, assuming that the device will be created with the additions in `to_add`. */
void device_caps_probe(struct device *device, const VkDeviceCreateInfo *request, struct device_additions *to_add);
/* Clears the capabilities that need those additions, if the device had to be created without them. */
void device_caps_withdraw(struct device_caps *caps);

/* Reads video memory use and budget from the driver. Without VK_EXT_memory_budget, uses the layer's own count. */
void device_caps_read_status(struct device *device, struct gpu_status *gpu);
