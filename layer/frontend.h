/* The Vulkan implementation of session/frontend.h. The session's threads reach devices and swapchains only through this
 * module, under locks that keep the game from destroying them meanwhile. */
#pragma once

#include "layer/objects.h"

/* Call for each admitted instance. The first call creates the session. Returns false if the layer must stay off. */
bool frontend_prepare(void);

/* Between these two calls, none of the session's threads uses a device, so a device can be removed from `devices`. */
void frontend_pause(void);
void frontend_resume(void);
/* Waits until no session thread uses swapchains, then removes this one from its device and returns it, or NULL. */
struct swapchain *frontend_remove_swapchain(struct device *device, VkSwapchainKHR handle);
