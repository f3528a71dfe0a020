/* The command buffers of ours that must run before a batch, measured or not, to reset the queries inside it. The game's
 * threads, inside a submit. */
#pragma once

#include "layer/cmdbuf/buffer_list.h"

typedef void (*reset_taker)(void *context, VkCommandBuffer reset);

/* Passes each reset to `take`, which must have it submitted, and returns their number. If `take` is NULL, only counts.
 */
uint32_t resets_take(const struct buffer_list *list, reset_taker take, void *context);
/* For a batch that nothing can be added to: submits them now, ahead of the game's call. False if that failed. */
bool resets_submit(const struct buffer_list *list, const struct device *device, VkQueue queue);
