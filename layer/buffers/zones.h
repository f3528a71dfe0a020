/* Timestamps and counter queries inside the game's command buffers. The buffers' own hooks call these, on the game's
 * threads, and only where `zones` or `counters` is on. */
#pragma once

#include "layer/buffers/buffer.h"

/* After the driver has begun it. */
void zones_begin_buffer(struct command_buffer *buffer);
/* Before the driver ends it. */
void zones_end_buffer(struct command_buffer *buffer);
/* It is about to be begun, reset or freed, by itself or with its pool or device. */
void zones_forget_buffer(struct command_buffer *buffer);
/* If the buffer wants the notice: before a draw, dispatch, transfer or barrier is counted and recorded. */
void zones_before_work(struct command_buffer *buffer, enum command_kind kind);
/* Before the secondaries' counts are added and vkCmdExecuteCommands is recorded, and after. */
void zones_before_secondaries(struct command_buffer *buffer, uint32_t count, const VkCommandBuffer *secondaries);
void zones_after_secondaries(struct command_buffer *buffer);
