#include "layer/swapchain/present_mode.h"

#include "base/log.h"
#include "session/intake/intake.h"

#define SURFACE_MODES_MAX 16
/* One image on the screen, one in the mailbox, and one to draw into. */
#define MAILBOX_IMAGES 3

static const struct {
	const char *name;
	VkPresentModeKHR mode;
} choices[] = {
	[PRESENT_OPTION_FIFO] = { "fifo", VK_PRESENT_MODE_FIFO_KHR },
	[PRESENT_OPTION_FIFO_RELAXED] = { "fifo-relaxed", VK_PRESENT_MODE_FIFO_RELAXED_KHR },
	[PRESENT_OPTION_MAILBOX] = { "mailbox", VK_PRESENT_MODE_MAILBOX_KHR },
	[PRESENT_OPTION_IMMEDIATE] = { "immediate", VK_PRESENT_MODE_IMMEDIATE_KHR },
};

bool present_mode_is_shared(VkPresentModeKHR mode)
{
	return mode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR || mode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
}

static bool is_among(VkPresentModeKHR mode, const VkPresentModeKHR *modes, uint32_t count)
{
	while (count && modes[count - 1] != mode)
		count--;
	return count;
}

/* Returns NULL, and fills `surface`, if the mode can be used. */
static const char *why_not(const struct device *device, const VkSwapchainCreateInfoKHR *info, VkPresentModeKHR mode,
                           VkSurfaceCapabilitiesKHR *surface)
{
	const struct instance_dispatch *vk = &device->instance->vk;
	const struct present_mode_list *listed = chain_find(info->pNext, STRUCTURE_TYPE_PRESENT_MODES_CREATE_INFO);
	VkPresentModeKHR modes[SURFACE_MODES_MAX];
	uint32_t count = SURFACE_MODES_MAX;

	if (present_mode_is_shared(info->presentMode))
		return "the swapchain's image is shared with the display";
	if (vk->GetPhysicalDeviceSurfacePresentModesKHR(device->physical, info->surface, &count, modes) < 0 ||
	    vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(device->physical, info->surface, surface) != VK_SUCCESS)
		return "the surface's modes cannot be read";
	if (!is_among(mode, modes, count))
		return "the surface does not offer it";
	/* The game may ask for any mode of its list at a present, so the list has to stay as it is. */
	if (listed && !is_among(mode, listed->modes, listed->count))
		return "it is not among the modes that the game, or a layer such as gamescope's, has listed";
	if (chain_find(info->pNext, STRUCTURE_TYPE_PRESENT_SCALING_CREATE_INFO))
		return "the game chose a way of scaling for its own mode";
	return NULL;
}

void present_mode_choose(struct swapchain *swapchain, VkSwapchainCreateInfoKHR *ours)
{
	static _Atomic uint32_t logged_options;
	enum present_option option = intake.settings.present_mode;
	VkSurfaceCapabilitiesKHR surface;

	swapchain->present_mode = ours->presentMode;
	if (option == PRESENT_OPTION_GAME)
		return;

	VkPresentModeKHR mode = choices[option].mode;

	if (mode != ours->presentMode) {
		const char *why = why_not(swapchain->device, ours, mode, &surface);

		if (why && !(atomic_fetch_or(&logged_options, 1u << option) >> option & 1))
			log_problem("present_mode = %s is not applied: %s", choices[option].name, why);
		if (why)
			return;

		uint32_t least = MAX(surface.minImageCount, mode == VK_PRESENT_MODE_MAILBOX_KHR ? MAILBOX_IMAGES : 0u);

		ours->minImageCount =
			MAX(ours->minImageCount, surface.maxImageCount ? MIN(least, surface.maxImageCount) : least);
	}
	swapchain->present_mode = ours->presentMode = mode;
	swapchain->has_our_mode = true;
}

struct present_changes present_mode_changes(struct device *device, const VkPresentInfoKHR *info)
{
	struct present_changes changes = { .drops_mode = true };

	for (uint32_t i = 0; i < info->swapchainCount; i++) {
		const struct swapchain *swapchain = handle_map_find(&device->swapchains, HANDLE_BITS(info->pSwapchains[i]));
		bool has_our_mode = swapchain && swapchain->has_our_mode;

		changes.drops_mode &= has_our_mode;
		changes.drops_target_times |= has_our_mode && (swapchain->present_mode == VK_PRESENT_MODE_MAILBOX_KHR ||
		                                               swapchain->present_mode == VK_PRESENT_MODE_IMMEDIATE_KHR);
	}
	return changes;
}

void present_mode_note(struct device *device, const VkPresentInfoKHR *ours)
{
	const struct present_mode_list *asked = chain_find(ours->pNext, STRUCTURE_TYPE_PRESENT_MODE_INFO);

	for (uint32_t i = 0; asked && i < ours->swapchainCount; i++) {
		struct swapchain *swapchain = handle_map_find(&device->swapchains, HANDLE_BITS(ours->pSwapchains[i]));

		if (swapchain)
			swapchain->present_mode = asked->modes[i];
	}
}
