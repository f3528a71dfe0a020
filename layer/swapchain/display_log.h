/* A swapchain's presents on their way to the display; see display.h. Starts zeroed. */
#pragma once

#include "base/ring.h"
#include "layer/newer_vulkan.h"

struct awaited_present {
	uint64_t id;
	int64_t at_ns;
	bool may_replace; /* The present mode lets it replace earlier presents that were not yet shown. */
};

/* A present that only the game may wait for. */
struct noted_present {
	_Atomic uint64_t id; /* 0 once it has been counted. */
	_Atomic int64_t at_ns;
};

struct display_log {
	VkSwapchainKHR handle; /* Set, with the ring, at the first present that is timed. */
	uint64_t last_id;      /* The last id that Culprit gave. Used only on the presenting thread. */
	struct ring ring;
	struct awaited_present awaited[256];
	/* The present that the display thread last found still pending, and when. */
	uint64_t pending_id;
	int64_t pending_ns;
	struct noted_present noted[16]; /* Indexed by present id, modulo the length. */
};
