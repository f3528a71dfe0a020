#include "layer/timing/resets.h"

#include "base/macros.h"
#include "layer/cmdbuf/cmdbuf_markers.h"

struct reset_batch {
	const struct device *device;
	VkQueue queue;
	bool failed;
	uint32_t count;
	VkCommandBuffer resets[64];
};

/* Visits a command buffer and its secondaries. If `take` is NULL, only counts their resets. */
static uint32_t visit(const struct cmdbuf_markers *markers, reset_taker take, void *context)
{
	const struct cmdbuf_markers *secondary = markers->first_secondary;
	uint32_t count = 0;

	for (struct query_chunk *chunk = markers->chunks; chunk; chunk = chunk->next) {
		count += chunk->reset != VK_NULL_HANDLE;
		if (take && chunk->reset) {
			chunk->runs++;
			take(context, chunk->reset);
		}
	}
	for (uint32_t i = 0; secondary && i < markers->secondary_count; i++, secondary = secondary->next_secondary)
		count += visit(secondary, take, context);
	return count;
}

uint32_t resets_take(const struct buffer_list *list, reset_taker take, void *context)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct command_buffer *buffer = command_buffer_of(buffer_list_at(list, i));

		if (buffer)
			count += visit(&buffer->markers, take, context);
	}
	return count;
}

static void submit_batch(struct reset_batch *batch)
{
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.commandBufferCount = batch->count,
		.pCommandBuffers = batch->resets,
	};

	if (batch->count)
		batch->failed |= batch->device->vk.QueueSubmit(batch->queue, 1, &info, VK_NULL_HANDLE) != VK_SUCCESS;
	batch->count = 0;
}

static void add_to_batch(void *context, VkCommandBuffer reset)
{
	struct reset_batch *batch = context;

	batch->resets[batch->count++] = reset;
	if (batch->count == COUNT_OF(batch->resets))
		submit_batch(batch);
}

bool resets_submit(const struct buffer_list *list, const struct device *device, VkQueue queue)
{
	struct reset_batch batch = { .device = device, .queue = queue };

	resets_take(list, add_to_batch, &batch);
	submit_batch(&batch);
	return !batch.failed;
}
