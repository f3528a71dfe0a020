/* Tracks the labels, passes and queries in the game's command buffers, and adds a step at each. Hooks call these
 * functions on the game's threads. They do nothing unless `zones` or `counters` is on. */
#pragma once

#include "layer/cmdbuf/cmdbuf_markers.h"

/* Labels and passes beyond these limits are counted, but not measured. */
#define BUFFER_ZONES_MAX 1024
#define QUEUE_FRAME_ZONES_MAX 4096

/* Call after the driver has begun the buffer. */
void cmdbuf_zones_begin_buffer(struct command_buffer *buffer, const VkCommandBufferBeginInfo *info);
/* If `needs_before_work` is set, call before a draw, dispatch, transfer or barrier is counted and recorded. */
void cmdbuf_zones_before_work(struct command_buffer *buffer, enum command_kind kind);
/* Replaces cmdbuf_zones_before_work for a draw that may use mesh shaders. Call it whatever `needs_before_work` is. */
void cmdbuf_zones_before_mesh_draw(struct command_buffer *buffer);
/* Call these before and after adding the secondaries' counts and recording vkCmdExecuteCommands. */
void cmdbuf_zones_before_secondaries(struct command_buffer *buffer, uint32_t count, const VkCommandBuffer *secondaries);
void cmdbuf_zones_after_secondaries(struct command_buffer *buffer);

/* The functions below that take a buffer require its markers to have a query allocator. */

void cmdbuf_zones_open_label(struct command_buffer *buffer, const char *name);
void cmdbuf_zones_close_label(struct command_buffer *buffer);

/* Call these before and after the driver begins a pass. `flags` is 0 for a render pass object. */
void cmdbuf_zones_before_pass(struct command_buffer *buffer, const struct pass_info *pass, VkRenderingFlags flags);
void cmdbuf_zones_enter_subpass(struct command_buffer *buffer, bool is_inline);
/* Call before the driver's vkCmdNextSubpass, and cmdbuf_zones_enter_subpass after. */
void cmdbuf_zones_leave_subpass(struct command_buffer *buffer);
/* Call these before and after the driver ends a pass. */
void cmdbuf_zones_before_pass_end(struct command_buffer *buffer);
void cmdbuf_zones_after_pass(struct command_buffer *buffer);

/* Call these before the game begins a query of its own, and after it ends one. */
void cmdbuf_zones_before_query(struct command_buffer *buffer, VkQueryPool pool, uint32_t query);
void cmdbuf_zones_after_query(struct command_buffer *buffer, VkQueryPool pool, uint32_t query);

/* Call these after the game creates a query pool, and before it destroys one. */
void cmdbuf_zones_add_query_pool(const struct device *device, const VkQueryPoolCreateInfo *info, VkQueryPool pool);
void cmdbuf_zones_forget_query_pool(const struct device *device, VkQueryPool pool);
