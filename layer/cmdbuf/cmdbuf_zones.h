/* Follows the labels, passes and queries of the game's command buffers, and cuts each buffer into steps at them. The
 * buffers' own hooks call these, on the game's threads. They do nothing unless `zones` or `counters` is on. */
#pragma once

#include "layer/cmdbuf/cmdbuf_markers.h"

/* Labels and passes past these are counted, and not measured. */
#define BUFFER_ZONES_MAX 1024
#define QUEUE_FRAME_ZONES_MAX 4096

/* After the driver has begun it. */
void zones_begin_buffer(struct command_buffer *buffer, const VkCommandBufferBeginInfo *info);
/* If the buffer wants the notice: before a draw, dispatch, transfer or barrier is counted and recorded. */
void zones_before_work(struct command_buffer *buffer, enum command_kind kind);
/* Instead, and always, before a draw that uses or may use mesh shaders. */
void zones_before_mesh_draw(struct command_buffer *buffer);
/* Before the secondaries' counts are added and vkCmdExecuteCommands is recorded, and after. */
void zones_before_secondaries(struct command_buffer *buffer, uint32_t count, const VkCommandBuffer *secondaries);
void zones_after_secondaries(struct command_buffer *buffer);

/* The rest is only for a buffer whose markers have a query allocator. */

void zones_open_label(struct command_buffer *buffer, const char *name);
void zones_close_label(struct command_buffer *buffer);

/* Round the driver's beginning of a pass. A render pass object has no flags. */
void zones_before_pass(struct command_buffer *buffer, const struct pass_facts *facts, VkRenderingFlags flags);
void zones_enter_subpass(struct command_buffer *buffer, bool is_inline);
/* Before the driver's next subpass, which zones_enter_subpass follows. */
void zones_leave_subpass(struct command_buffer *buffer);
/* Round the driver's ending of a pass. */
void zones_before_pass_end(struct command_buffer *buffer);
void zones_after_pass(struct command_buffer *buffer);

/* Before the game begins a query of its own, and after it has ended one. */
void zones_before_query(struct command_buffer *buffer, VkQueryPool pool, uint32_t query);
void zones_after_query(struct command_buffer *buffer, VkQueryPool pool, uint32_t query);

/* When the game has made a query pool, and before it destroys one. */
void zones_add_query_pool(const struct device *device, const VkQueryPoolCreateInfo *info, VkQueryPool pool);
void zones_forget_query_pool(const struct device *device, VkQueryPool pool);
