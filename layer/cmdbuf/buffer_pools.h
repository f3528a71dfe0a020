/* Tracks the game's command pools, and their command buffers as they are allocated, begun, reset and freed. */
#pragma once

#include "layer/objects.h"

/* Whether any command buffer could not be tracked for lack of room. */
bool command_buffers_overflowed(void);

/* Called by hooks that are always installed. These do nothing without `counts`, `zones` or `counters`. */
void command_pool_follow(struct device *device, VkCommandPool pool, const VkCommandPoolCreateInfo *info);
void command_buffers_follow(struct device *device, const VkCommandBufferAllocateInfo *info,
                            const VkCommandBuffer *handles);
/* Call these before the driver frees the objects, since it may then give the same handles to another thread. */
void command_buffers_drop(struct device *device, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles);
void command_pool_drop(struct device *device, VkCommandPool pool);
void command_pools_drop_all(struct device *device);
