/* Tells uploads from other copies, and sizes them. Any of the game's threads.
 *
 * A copy is an upload if only the host can have filled its source, or if the game has mapped the source's memory and
 * not the destination buffer's. Memory types would not tell: where the GPU shares the host's memory, all are alike. */
#pragma once

#include "layer/cmdbuf/buffer.h"

/* With `counts`, before the device is used: from then on its buffers, images and mappings are noted. */
void uploads_watch(struct device *device);
void uploads_destroy(struct device *device);

/* These give the bytes uploaded. Where that is not known, they mark the command buffer as lacking counts. */
uint64_t uploads_to_buffer(struct command_buffer *commands, VkBuffer source, VkBuffer target, uint32_t count,
                           const VkBufferCopy *regions);
uint64_t uploads_to_buffer2(struct command_buffer *commands, const VkCopyBufferInfo2 *info);
uint64_t uploads_to_image(struct command_buffer *commands, VkBuffer source, VkImage target, uint32_t count,
                          const VkBufferImageCopy *regions);
uint64_t uploads_to_image2(struct command_buffer *commands, const VkCopyBufferToImageInfo2 *info);
/* Whether they have had to. */
bool uploads_were_missed(void);
