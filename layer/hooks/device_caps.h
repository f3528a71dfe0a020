/* Learns what a physical device can do for us, and which extensions to add to the game's request for it. */
#pragma once

#include "layer/hooks/device_request.h"
#include "session/frontend.h"

/* Fills the device's abilities as they will be if the extensions in `to_add` are added. */
void device_caps_probe(struct device *device, const VkDeviceCreateInfo *request, struct device_additions *to_add);
/* For a device that had to be created without them. */
void device_caps_withdraw(struct device_caps *caps);

/* Video memory in use and its budget come from the driver or else from our own count. */
void device_caps_read_status(struct device *device, struct gpu_status *gpu);
