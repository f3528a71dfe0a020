/* Our state for the game's command buffers, kept only with `counts`, `zones` or `counters`. Vulkan lets one thread at a
 * time use a buffer, so its state needs no lock. */
#pragma once

#include "core/commands.h"
#include "layer/objects.h"

struct command_buffer {
	const struct device_dispatch *vk;
	struct command_counts counts; /* Recorded so far, with those of the secondaries that it executes. */
	bool wants_work_notice;       /* Set and cleared by zones: see zones_before_work. */
	struct buffer_zones *zones;   /* Theirs; NULL at first. */

	VkCommandBuffer handle;
	struct device *device;
	uint32_t family;
	bool is_secondary, is_protected;
	VkCommandBufferUsageFlags usage;
};

/* Any thread, and no lock. NULL for a buffer that there was no room to follow. */
struct command_buffer *command_buffer_of(VkCommandBuffer handle);
