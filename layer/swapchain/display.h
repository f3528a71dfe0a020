/* Measures when presents reach the display. The display thread waits for them where that is harmless. Elsewhere, the
 * game's own waits are timed. The intake names the swapchain to time, and receives the results. */
#pragma once

#include "layer/objects.h"

#define DISPLAY_SWAPCHAINS_MAX 8

/* One present in progress, on the hook's stack. */
struct display_tag {
	struct swapchain *swapchain; /* NULL if the display thread will not wait for this present. */
	uint32_t index;
	uint64_t id;
	int64_t at_ns;
	VkPresentIdKHR node;
	uint64_t ids[DISPLAY_SWAPCHAINS_MAX];
};

/* The present hook calls these before and after the driver. Neither waits. The first may add a present id to `ours`. */
void display_tag_present(struct device *device, VkPresentInfoKHR *ours, struct display_tag *tag);
void display_presented(const struct display_tag *tag, const VkPresentInfoKHR *ours, VkResult result);

/* Call before retiring or destroying a swapchain. Waits, a few ms at most, until the display thread has left it. */
void display_release(struct swapchain *swapchain);

/* Called after the game's own wait for a present, which began at `start_ns`. Never waits. */
void display_game_waited(struct device *device, VkSwapchainKHR chain, uint64_t id, int64_t start_ns, VkResult result);

/* Starts the display thread, once. The calling thread must share the game's descriptors. */
void display_start(void);
/* Called at exit, before the driver's exit handlers run. */
void display_stop(void);
/* Called in a forked child, which has no display thread. */
void display_forget_thread(void);
