/* Hooks for queue submits, which put timestamps round each batch while GPU timing is on. */
#include <string.h>

#include "layer/buffers/counts.h"
#include "layer/calls.h"
#include "layer/gpu_timer.h"
#include "layer/presents.h"
#include "layer/settings.h"

struct submit {
	struct timing timing;
	struct device *device;
	struct submitted_counts counts; /* Only with `counts`. */
	bool wants_times;
	struct gpu_timer *timer; /* NULL if the batches go down as they came. */
};

static void begin_submit(struct submit *submit, VkQueue handle, VkFence fence, const char *function)
{
	struct device *device = device_of(handle);

	timing_begin(&submit->timing, CALL_SUBMIT, function);
	submit->device = device;
	submit->wants_times = false;
	submit->timer = NULL;
	if (!submit->timing.log)
		return;
	handle_notes_set(&device->fence_submitted_ns, HANDLE_BITS(fence), submit->timing.call.start_ns);
	if (!settings_gpu_timing())
		return;

	struct queue *queue = queue_of(device, handle);

	/* Other queues can neither reset nor copy a query. A frame's GPU time leaves their work out. */
	submit->wants_times = !queue || queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
	if (submit->wants_times && queue && queue->timestamp_bits && !device->abilities.is_group && !device->lost)
		submit->timer = gpu_timer_open(queue);
}

static VkResult end_submit(struct submit *submit, VkResult result)
{
	if (submit->timer)
		gpu_timer_close(submit->timer, result == VK_SUCCESS);
	if (result == VK_SUCCESS && settings_inspection()->counts)
		counts_add_submit(&submit->counts);
	timing_end(&submit->timing);
	return device_checked(submit->device, result);
}

/* The game's batches may be read-only. NULL if they cannot be copied. */
static void *copy_batches(const struct submit *submit, const void *batches, size_t size_bytes)
{
	if (!submit->timer || !size_bytes || !gpu_timer_has_scratch(submit->timer, size_bytes))
		return NULL;
	return memcpy(gpu_timer_scratch(submit->timer, size_bytes), batches, size_bytes);
}

/* Counts a batch of `count` entries of `entry_bytes`. If it `can_wrap`, returns room for them and for ours, with the
 * game's in place. */
static void *wrap_batch(const struct submit *submit, bool can_wrap, const void *entries, size_t count,
                        size_t entry_bytes, struct gpu_wrap *wrap)
{
	uint32_t batch = gpu_timer_count_batch();

	if (!can_wrap || !gpu_timer_has_scratch(submit->timer, (1 + count + GPU_TIMER_TAIL_MAX) * entry_bytes))
		return NULL;
	*wrap = gpu_timer_wrap(submit->timer, batch, presents_count(), submit->timing.call.start_ns);

	size_t heads = wrap->head != VK_NULL_HANDLE;
	unsigned char *room = gpu_timer_scratch(submit->timer, (heads + count + wrap->tail_count) * entry_bytes);

	memcpy(room + heads * entry_bytes, entries, count * entry_bytes);
	return room;
}

static bool can_wrap(const VkSubmitInfo *batch)
{
	const VkProtectedSubmitInfo *protection = chain_find(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);

	/* A device group's masks are an array as long as that of the command buffers. */
	return !(protection && protection->protectedSubmit) &&
	       !chain_find(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static const VkSubmitInfo *wrap_batches(struct submit *submit, const VkSubmitInfo *batches, uint32_t count)
{
	VkSubmitInfo *ours = copy_batches(submit, batches, count * sizeof(*batches));

	for (uint32_t i = 0; i < count; i++) {
		uint32_t length = batches[i].commandBufferCount;
		struct gpu_wrap wrap;
		VkCommandBuffer *commands = length
		                                ? wrap_batch(submit, ours && can_wrap(&batches[i]), batches[i].pCommandBuffers,
		                                             length, sizeof(VkCommandBuffer), &wrap)
		                                : NULL;

		if (!commands)
			continue;
		if (wrap.head) {
			commands[0] = wrap.head;
			length++;
		}
		for (uint32_t tail = 0; tail < wrap.tail_count; tail++)
			commands[length++] = wrap.tail[tail];
		ours[i].pCommandBuffers = commands;
		ours[i].commandBufferCount = length;
	}
	timing_charge_us(&submit->timing);
	return ours ? ours : batches;
}

static VkCommandBufferSubmitInfo entry_for(VkCommandBuffer commands)
{
	return (VkCommandBufferSubmitInfo){ .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
		                                .commandBuffer = commands };
}

static const VkSubmitInfo2 *wrap_batches2(struct submit *submit, const VkSubmitInfo2 *batches, uint32_t count)
{
	VkSubmitInfo2 *ours = copy_batches(submit, batches, count * sizeof(*batches));

	for (uint32_t i = 0; i < count; i++) {
		uint32_t length = batches[i].commandBufferInfoCount;
		bool is_protected = batches[i].flags & VK_SUBMIT_PROTECTED_BIT;
		struct gpu_wrap wrap;
		VkCommandBufferSubmitInfo *entries =
			length ? wrap_batch(submit, ours && !is_protected, batches[i].pCommandBufferInfos, length, sizeof(*entries),
		                        &wrap)
				   : NULL;

		if (!entries)
			continue;
		if (wrap.head) {
			entries[0] = entry_for(wrap.head);
			length++;
		}
		for (uint32_t tail = 0; tail < wrap.tail_count; tail++)
			entries[length++] = entry_for(wrap.tail[tail]);
		ours[i].pCommandBufferInfos = entries;
		ours[i].commandBufferInfoCount = length;
	}
	timing_charge_us(&submit->timing);
	return ours ? ours : batches;
}

#define SUBMIT_HOOK(name, batch_type, sum, wrap) \
	static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkQueue handle, uint32_t count, const batch_type *batches, \
	                                                  VkFence fence) \
	{ \
		struct submit submit; \
\
		begin_submit(&submit, handle, fence, "vk" #name); \
		if (settings_inspection()->counts) \
			sum(&submit.counts, batches, count); \
		if (submit.wants_times) \
			batches = wrap(&submit, batches, count); \
		return end_submit(&submit, submit.device->vk.name(handle, count, batches, fence)); \
	}

SUBMIT_HOOK(QueueSubmit, VkSubmitInfo, counts_sum_batches, wrap_batches)
SUBMIT_HOOK(QueueSubmit2, VkSubmitInfo2, counts_sum_batches2, wrap_batches2)
SUBMIT_HOOK(QueueSubmit2KHR, VkSubmitInfo2, counts_sum_batches2, wrap_batches2)

const struct hook submit_hooks[] = { HOOK(QueueSubmit), HOOK(QueueSubmit2), HOOK(QueueSubmit2KHR), { 0 } };
