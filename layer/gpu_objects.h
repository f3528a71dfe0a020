/* The Vulkan objects that the GPU timer, the zones and the HUD all need. A per-frame hook must not make any. */
#pragma once

#include "layer/objects.h"

/* Returns from the calling function with the result of a call that failed. */
#define TRY(call) \
	do { \
		VkResult tried = (call); \
		if (tried != VK_SUCCESS) \
			return tried; \
	} while (0)

/* Calls vkCreate... or vkAllocateMemory. A failure leaves the handle undefined, and this makes it null, since all that
 * is half built gets destroyed. */
#define GPU_MAKE(device, function, info, made) \
	gpu_null_on_failure((device)->vk.function((device)->handle, info, NULL, made), made)
VkResult gpu_null_on_failure(VkResult result, void *made);

/* Before what a submit of ours uses is destroyed. False if it may still be running. */
bool gpu_await(const struct device *device, VkFence fence, int64_t timeout_ns);

/* Coherent memory, mapped for as long as it lives. Starts zeroed. */
struct mapped_buffer {
	VkBuffer buffer;
	VkDeviceMemory memory;
	void *data;
};

/* On failure the buffer is half built, and must still be finished. */
VkResult mapped_buffer_init(const struct device *device, struct mapped_buffer *mapped, VkDeviceSize size_bytes,
                            VkBufferUsageFlags usage, VkMemoryPropertyFlags preferred);
void mapped_buffer_finish(const struct device *device, struct mapped_buffer *mapped);
/* Records a barrier, after which the host and later transfers see what transfers have written to it. */
void mapped_buffer_publish(const struct device *device, const struct mapped_buffer *mapped, VkCommandBuffer commands);

VkResult gpu_allocate(const struct device *device, const VkMemoryRequirements *needs, VkMemoryPropertyFlags properties,
                      VkDeviceMemory *memory);
/* Its memory has the `preferred` properties too, where that can be had. */
VkResult gpu_create_buffer(const struct device *device, VkDeviceSize size_bytes, VkBufferUsageFlags usage,
                           VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred, VkBuffer *buffer,
                           VkDeviceMemory *memory);
/* A barrier for a whole colour image, between the accesses that are `done` and those that come `next`. */
VkImageMemoryBarrier gpu_transition(VkImage image, VkImageLayout from, VkAccessFlags done, VkImageLayout to,
                                    VkAccessFlags next);
VkResult gpu_create_command_pool(const struct device *device, uint32_t family, VkCommandPool *pool);
/* Allocates the buffer if it is VK_NULL_HANDLE, and begins it for simultaneous use: we never wait for one to finish. */
VkResult gpu_begin_commands(const struct device *device, VkCommandPool pool, VkCommandBuffer *commands);
