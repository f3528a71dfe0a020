/* Tracks the game's command pools, and their command buffers as they are allocated, begun, reset and freed. */
#pragma once

#include "layer/objects.h"

/* Whether any command buffer could not be tracked for lack of room. */
bool buffer_pools_overflowed(void);

/* Called by hooks that are always installed. These do nothing without `counts`, `zones` or `counters`. */
void buffer_pools_add_pool(struct device *device, VkCommandPool pool, const VkCommandPoolCreateInfo *info);
void buffer_pools_add_buffers(struct device *device, const VkCommandBufferAllocateInfo *info,
                              const VkCommandBuffer *handles);
/* Call these before the driver frees the objects, since it may then give the same handles to another thread. */
void buffer_pools_remove_buffers(struct device *device, VkCommandPool pool, uint32_t count,
                                 const VkCommandBuffer *handles);
void buffer_pools_remove_pool(struct device *device, VkCommandPool pool);
void buffer_pools_remove_all(struct device *device);
