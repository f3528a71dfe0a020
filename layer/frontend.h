/* Vulkan's side of session/frontend.h. All that Culprit's threads do with devices and swapchains goes through here,
 * under locks that keep the game from destroying them meanwhile. */
#pragma once

#include "layer/objects.h"

/* For each instance that is admitted. Creates the session the first time. False if the layer is to do nothing. */
bool frontend_prepare(void);

/* From the return of the first until the second, none of our threads uses a device. For taking one out of `devices`. */
void frontend_pause(void);
void frontend_resume(void);
/* Takes the swapchain out of its device's map once none of our threads uses it, and returns it. NULL if it is unknown.
 */
struct swapchain *frontend_remove_swapchain(struct device *device, VkSwapchainKHR handle);
