/* The option present_mode, and the mode that each swapchain is in. */
#pragma once

#include "layer/objects.h"
#include "layer/swapchain/present_chain.h"

/* Changes `ours`, a copy of the game's request, if the option asks for that and the surface allows. */
void present_mode_choose(struct swapchain *swapchain, VkSwapchainCreateInfoKHR *ours);

/* Returns what must change in the game's present for the option's mode to hold. */
struct present_changes present_mode_changes(struct device *device, const VkPresentInfoKHR *info);
/* Records any change of mode that the present asks for. `ours` is the present as it goes to the driver. */
void present_mode_note(struct device *device, const VkPresentInfoKHR *ours);

/* Returns whether the game and the display use one image at the same time. */
bool present_mode_is_shared(VkPresentModeKHR mode);
