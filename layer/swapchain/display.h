/* Follows presents to the display. A thread of our own waits for them where that is harmless. Elsewhere the game's own
 * waits for them are timed. The intake says which swapchain, and takes the results. */
#pragma once

#include "layer/objects.h"

#define DISPLAY_SWAPCHAINS_MAX 8

/* One present in progress, on the hook's stack. */
struct display_tag {
	struct swapchain *swapchain; /* NULL if our thread will not wait for this present. */
	uint32_t index;
	uint64_t id;
	int64_t at_ns;
	VkPresentIdKHR node;
	uint64_t ids[DISPLAY_SWAPCHAINS_MAX];
};

/* For the present hook, before and after it calls down; these never wait. The first may put an id into `ours`. */
void display_tag_present(struct device *device, VkPresentInfoKHR *ours, struct display_tag *tag);
void display_presented(const struct display_tag *tag, const VkPresentInfoKHR *ours, VkResult result);

/* Before a swapchain is retired or destroyed. Returns once our wait on it, of a few ms at most, has ended. */
void display_release(struct swapchain *swapchain);

/* For the hooks of the game's waits for a present, after one that began at `start_ns`. Never waits. */
void display_game_waited(struct device *device, VkSwapchainKHR chain, uint64_t id, int64_t start_ns, VkResult result);

/* From a thread that shares the game's descriptors. Only the first call counts. */
void display_start(void);
/* At exit, before the driver takes itself apart. */
void display_stop(void);
/* In a forked child, which has no such thread. */
void display_forget_thread(void);
