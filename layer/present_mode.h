/* The option present_mode, and the mode that each swapchain is in. */
#pragma once

#include "layer/objects.h"

/* Changes `ours`, a copy of the game's request, if the option asks for that and the surface allows. */
void present_mode_choose(struct swapchain *swapchain, VkSwapchainCreateInfoKHR *ours);

/* For the present hook. Whether the game's choice of a mode for this one present should be left out. */
bool present_mode_overrules(struct device *device, const VkPresentInfoKHR *info);
/* For the present hook, with what goes to the driver. */
void present_mode_note(struct device *device, const VkPresentInfoKHR *ours);
