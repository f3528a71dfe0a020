/* A swapchain's presents on their way to the display; see display.h. Starts zeroed. */
#pragma once

#include "base/ring.h"
#include "layer/newer_vulkan.h"

struct awaited_present {
	uint64_t id;
	int64_t at_ns;
	bool may_replace; /* Those before it, unseen. */
};

struct display_log {
	VkSwapchainKHR handle; /* Set with the ring, at the first present that is followed. */
	uint64_t last_id;      /* Of ours; the presenting thread's. */
	struct ring ring;
	struct awaited_present awaited[256];
	/* Our thread's: the present that was last found still on its way, and when. */
	uint64_t pending_id;
	int64_t pending_ns;
};
