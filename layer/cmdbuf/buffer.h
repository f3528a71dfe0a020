/* Our state for the game's command buffers, kept only with `counts`, `zones` or `counters`. Vulkan lets one thread at a
 * time use a buffer, or a pool, so their state needs no lock. */
#pragma once

#include "core/input/commands.h"
#include "layer/cmdbuf/cmdbuf_markers.h"

/* In the whole process. */
#define COMMAND_BUFFERS_MAX 32768

struct command_buffer {
	/* Cache lines of its own, since its neighbours are other threads'. */
	_Alignas(64) const struct device_dispatch *vk;
	const struct counted_dispatch *counted_vk;
	struct command_counts counts; /* Recorded so far, with those of the secondaries that it executes. */
	bool wants_work_notice;       /* Set and cleared by zones: see zones_before_work. */
	bool lacks_counts;            /* It holds something that could not be counted. */

	VkCommandBuffer handle;
	struct device *device;
	uint32_t family;
	bool is_secondary, is_protected;
	VkCommandBufferUsageFlags usage;
	struct recorder *recorder;              /* The thread that began it, until it is ended. */
	struct command_buffer *earlier, *later; /* In its pool. */
	struct cmdbuf_markers markers;
};

/* The table is in the open so that a draw makes no call to search it. Only allocating and freeing write to it. */
#define BUFFER_SLOT_BITS 16
#define BUFFER_PROBES 64

struct buffer_slot {
	_Atomic(VkCommandBuffer) handle;
	struct command_buffer *buffer;
};

extern __attribute__((visibility("hidden"))) struct buffer_slot buffer_slots[(1 << BUFFER_SLOT_BITS) + BUFFER_PROBES];

static inline struct buffer_slot *buffer_home_slot(VkCommandBuffer handle)
{
	return &buffer_slots[(uint32_t)(uintptr_t)handle * UINT32_C(0x9E3779B1) >> (32 - BUFFER_SLOT_BITS)];
}

/* Any thread, and no lock. NULL for a buffer that there was no room to follow. */
struct command_buffer *command_buffer_of(VkCommandBuffer handle);
/* Whether that has happened to any. */
bool command_buffers_overflowed(void);

/* For the hooks that are there in any case. They do nothing unless buffers are followed. */
void command_pool_follow(struct device *device, VkCommandPool pool, const VkCommandPoolCreateInfo *info);
void command_buffers_follow(struct device *device, const VkCommandBufferAllocateInfo *info,
                            const VkCommandBuffer *handles);
/* These come before the driver's call, after which another thread may be given the same handles. */
void command_buffers_drop(struct device *device, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles);
void command_pool_drop(struct device *device, VkCommandPool pool);
void command_pools_drop_all(struct device *device);

/* Beginning, ending, resetting and executing buffers. */
extern const struct hook buffer_hooks[];
