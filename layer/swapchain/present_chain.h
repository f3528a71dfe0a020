/* A present's chain of structures with our changes. The game's own are never written to. */
#pragma once

#include <stdbool.h>

#include "layer/newer_vulkan.h"

#define PRESENT_CHAIN_MAX 8

struct present_changes {
	bool drops_regions, drops_mode;
	bool drops_target_times; /* They are allowed only in the FIFO modes. */
};

/* Room for the copies, on the hook's stack. */
struct present_chain {
	union {
		VkBaseOutStructure base;
		VkDeviceGroupPresentInfoKHR largest; // cppcheck-suppress unusedStructMember
		struct present_timings timings;
	} copies[PRESENT_CHAIN_MAX];
	struct present_timing timings[PRESENT_CHAIN_MAX];
};

/* Returns false, with `info` as it was, if a structure to change lies behind one that we cannot copy. */
bool present_chain_change(struct present_chain *room, VkPresentInfoKHR *info, struct present_changes changes);
