/* Edits the pNext chain of a present by copying it. The game's own structures are never written to. */
#pragma once

#include <stdbool.h>

#include "layer/newer_vulkan.h"

#define PRESENT_CHAIN_MAX 8

struct present_changes {
	bool drops_regions, drops_mode;
	bool drops_target_times; /* Target times are allowed only in the FIFO modes. */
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

/* Returns false, and leaves `info` unchanged, if a structure to change comes after one that cannot be copied. */
bool present_chain_change(struct present_chain *room, VkPresentInfoKHR *info, struct present_changes changes);
