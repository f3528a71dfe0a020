/* A swapchain's presents on their way to the display; see display.h. Starts zeroed. */
#pragma once

#include "base/ring.h"
#include "layer/newer_vulkan.h"

struct awaited_present {
	uint64_t id;
	int64_t at_ns;
	bool may_replace; /* Those before it, unseen. */
};

/* A present that only the game may wait for. */
struct noted_present {
	_Atomic uint64_t id; /* 0 once it has been counted. */
	_Atomic int64_t at_ns;
};

struct display_log {
	VkSwapchainKHR handle; /* Set with the ring, at the first present that is followed. */
	uint64_t last_id;      /* Of ours; the presenting thread's. */
	struct ring ring;
	struct awaited_present awaited[256];
	/* Our thread's: the present that was last found still on its way, and when. */
	uint64_t pending_id;
	int64_t pending_ns;
	struct noted_present noted[16]; /* By id. */
};
