/* Follows the game's command pools, and their buffers as they are allocated, begun, reset and freed. */
#pragma once

#include "layer/objects.h"

/* Whether there has been a buffer with no room to follow it. */
bool command_buffers_overflowed(void);

/* For the hooks that are there in any case. They do nothing unless buffers are followed. */
void command_pool_follow(struct device *device, VkCommandPool pool, const VkCommandPoolCreateInfo *info);
void command_buffers_follow(struct device *device, const VkCommandBufferAllocateInfo *info,
                            const VkCommandBuffer *handles);
/* These come before the driver's call, after which another thread may be given the same handles. */
void command_buffers_drop(struct device *device, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles);
void command_pool_drop(struct device *device, VkCommandPool pool);
void command_pools_drop_all(struct device *device);
