/* Distinguishes uploads from other copies, and measures their size. Called on any of the game's threads.
 *
 * A copy is an upload if only the host can have filled its source, or if the game has mapped the source's memory and
 * not the destination buffer's. Memory types cannot decide this: they are all alike if the GPU shares host memory. */
#pragma once

#include "layer/cmdbuf/buffer.h"

/* Starts tracking the device's buffers, images and mappings. Call before the game uses the device. */
void uploads_watch(struct device *device);
void uploads_destroy(struct device *device);

/* These return the bytes uploaded. If the amount is unknown, they mark the command buffer as lacking counts. */
uint64_t uploads_to_buffer(struct command_buffer *commands, VkBuffer source, VkBuffer target, uint32_t count,
                           const VkBufferCopy *regions);
uint64_t uploads_to_buffer2(struct command_buffer *commands, const VkCopyBufferInfo2 *info);
uint64_t uploads_to_image(struct command_buffer *commands, VkBuffer source, VkImage target, uint32_t count,
                          const VkBufferImageCopy *regions);
uint64_t uploads_to_image2(struct command_buffer *commands, const VkCopyBufferToImageInfo2 *info);
/* Whether the amount of any upload has been unknown. */
bool uploads_were_missed(void);
