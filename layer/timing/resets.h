/* Finds the layer's command buffers that reset the queries inside a batch. They must run before the batch, even if it
 * is not measured. Called on the game's threads, inside a submit. */
#pragma once

#include "layer/cmdbuf/buffer_list.h"

typedef void (*reset_taker)(void *context, VkCommandBuffer reset);

/* Passes each reset to `take`, which must have it submitted, and returns their number. If `take` is NULL, only counts.
 */
uint32_t resets_take(const struct buffer_list *list, reset_taker take, void *context);
/* Submits the resets at once, for a batch that cannot carry them. Returns false if the submit failed. */
bool resets_submit(const struct buffer_list *list, const struct device *device, VkQueue queue);
