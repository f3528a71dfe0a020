/* The command buffers of one batch of vkQueueSubmit or vkQueueSubmit2. */
#pragma once

#include "layer/objects.h"

struct buffer_list {
	const void *entries;
	uint32_t count;
	bool has_infos; /* The entries are VkCommandBufferSubmitInfo, not handles. */
};

static inline VkCommandBuffer buffer_list_at(const struct buffer_list *list, uint32_t index)
{
	return list->has_infos ? ((const VkCommandBufferSubmitInfo *)list->entries)[index].commandBuffer
	                       : ((const VkCommandBuffer *)list->entries)[index];
}
