/* Hooks for queue submits, which add timestamps before and after each batch while GPU timing is on. */
#include <string.h>

#include "layer/cmdbuf/counts.h"
#include "layer/timing/gpu_timer.h"
#include "layer/timing/resets.h"
#include "layer/timing/step_log.h"
#include "session/intake/intake.h"
#include "session/intake/timing.h"

struct submit {
	struct timing timing;
	struct device *device;
	VkQueue queue;
	struct submitted_counts counts; /* Only with `counts`. */
	bool wants_times;
	struct gpu_timer *timer;   /* NULL if the batches are forwarded unchanged. */
	struct step_log *step_log; /* Only with a timer, and `zones` or `counters`. */
};

static void open_timer(struct submit *submit)
{
	struct device *device = submit->device;
	struct queue *queue = queue_of(device, submit->queue);

	/* Only graphics and compute queues can reset and copy queries. A frame's GPU time leaves other queues out. */
	submit->wants_times = !queue || queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
	if (submit->wants_times && queue && queue->timestamp_bits && !device->caps.is_group && !device->lost)
		submit->timer = gpu_timer_open(queue);
	if (submit->timer && queue->step_log) {
		submit->step_log = queue->step_log;
		step_log_open(submit->step_log);
	}
}

static ALWAYS_INLINE void begin_submit(struct submit *submit, VkQueue handle, VkFence fence, const char *function)
{
	struct device *device = device_of(handle);

	timing_begin(&submit->timing, CALL_SUBMIT, function);
	submit->device = device;
	submit->queue = handle;
	submit->wants_times = false;
	submit->timer = NULL;
	submit->step_log = NULL;
	if (settings_inspection()->counts)
		submit->counts = (struct submitted_counts){ 0 };
	if (!submit->timing.log)
		return;
	if (fence)
		handle_notes_set(&device->fence_submitted_ns, HANDLE_BITS(fence), submit->timing.call.start_ns);
	if (settings_gpu_timing())
		open_timer(submit);
}

static ALWAYS_INLINE VkResult end_submit(struct submit *submit, VkResult result)
{
	if (submit->step_log)
		step_log_close(submit->step_log, result == VK_SUCCESS);
	if (submit->timer)
		gpu_timer_close(submit->timer, result == VK_SUCCESS);
	if (result == VK_SUCCESS && settings_inspection()->counts)
		counts_add_submit(&submit->counts);
	timing_end(&submit->timing);
	return device_checked(submit->device, result);
}

/* Returns a writable copy of the game's batches, or NULL if there is no timer or no room. */
static inline void *copy_batches(const struct submit *submit, const void *batches, size_t size_bytes)
{
	if (!submit->timer || !size_bytes || !gpu_timer_has_scratch(submit->timer, size_bytes))
		return NULL;
	return memcpy(gpu_timer_scratch(submit->timer, size_bytes), batches, size_bytes);
}

/* A batch's new list of command buffers, while it is filled. */
struct wrapping {
	void *entries;
	uint32_t count;
	bool has_infos;
};

static size_t entry_bytes(const struct buffer_list *list)
{
	return list->has_infos ? sizeof(VkCommandBufferSubmitInfo) : sizeof(VkCommandBuffer);
}

static void add_game_buffers(struct wrapping *wrapping, const struct buffer_list *list, uint32_t first, uint32_t count)
{
	memcpy((unsigned char *)wrapping->entries + wrapping->count * entry_bytes(list),
	       (const unsigned char *)list->entries + first * entry_bytes(list), count * entry_bytes(list));
	wrapping->count += count;
}

/* Accepts VK_NULL_HANDLE. */
static inline void add_layer_buffer(void *context, VkCommandBuffer commands)
{
	struct wrapping *wrapping = context;

	if (!commands)
		return;
	if (wrapping->has_infos)
		((VkCommandBufferSubmitInfo *)wrapping->entries)[wrapping->count++] = (VkCommandBufferSubmitInfo){
			.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
			.commandBuffer = commands,
		};
	else
		((VkCommandBuffer *)wrapping->entries)[wrapping->count++] = commands;
}

/* Counts a batch. If `can_wrap` is set and there is room, replaces the list with one that has the layer's command
 * buffers before and after the game's, and returns true. */
static inline bool wrap_batch(const struct submit *submit, bool can_wrap, struct buffer_list *list)
{
	uint32_t number = submit->wants_times ? gpu_timer_count_batch() : 0, frame = presents_count(&intake.presents);
	size_t resets = submit->device->query_allocator ? resets_take(list, NULL, NULL) : 0;
	/* Leave room for the resets, the head, and the copies of the steps' results. */
	size_t length = resets + 1 + list->count + (submit->step_log ? list->count + 1 : 0);
	bool fits = can_wrap && gpu_timer_has_scratch(submit->timer, (length + GPU_TIMER_TAIL_MAX) * entry_bytes(list));

	/* The validation layer treats a hardware query's reset in the same submit as a reset in the same buffer. */
	if (resets && (!fits || !submit->step_log || submit->step_log->hardware) &&
	    resets_submit(list, submit->device, submit->queue))
		resets = 0;
	if (!fits) {
		/* If this submit fails too, the game's own will most likely fail. */
		if (resets)
			resets_submit(list, submit->device, submit->queue);
		return false;
	}

	struct gpu_wrap wrap = gpu_timer_wrap(submit->timer, number, frame, submit->timing.call.start_ns);
	struct wrapping ours = {
		.entries = gpu_timer_scratch(submit->timer, (length + wrap.tail_count) * entry_bytes(list)),
		.has_infos = list->has_infos,
	};
	uint32_t tail = 0;

	if (resets)
		resets_take(list, add_layer_buffer, &ours);
	add_layer_buffer(&ours, wrap.head);
	if (wrap.head && submit->step_log) {
		step_log_begin_batch(submit->step_log, frame);
		for (uint32_t i = 0; i < list->count; i++) {
			add_game_buffers(&ours, list, i, 1);
			add_layer_buffer(&ours, step_log_add_buffer(submit->step_log, list, i));
		}
		/* The copy goes after the batch's end timestamp, and before the done flag that covers it. */
		add_layer_buffer(&ours, wrap.tail[tail++]);
		add_layer_buffer(&ours, step_log_end_batch(submit->step_log));
	} else {
		add_game_buffers(&ours, list, 0, list->count);
	}
	while (tail < wrap.tail_count)
		add_layer_buffer(&ours, wrap.tail[tail++]);
	list->entries = ours.entries;
	list->count = ours.count;
	return true;
}

static bool can_wrap(const VkSubmitInfo *batch)
{
	const VkProtectedSubmitInfo *protection = chain_find(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);

	/* A device group's masks are an array as long as that of the command buffers. */
	return !(protection && protection->protectedSubmit) &&
	       !chain_find(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static bool can_wrap2(const VkSubmitInfo2 *batch)
{
	return !(batch->flags & VK_SUBMIT_PROTECTED_BIT);
}

static inline void note_signals(struct signals *signals, const VkSubmitInfo *batch)
{
	const VkTimelineSemaphoreSubmitInfo *values =
		chain_find(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);

	if (!values || !values->pSignalSemaphoreValues)
		return;
	for (uint32_t i = 0; i < MIN(values->signalSemaphoreValueCount, batch->signalSemaphoreCount); i++)
		signals_add(signals, batch->pSignalSemaphores[i], values->pSignalSemaphoreValues[i]);
}

static inline void note_signals2(struct signals *signals, const VkSubmitInfo2 *batch)
{
	for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++)
		signals_add(signals, batch->pSignalSemaphoreInfos[i].semaphore, batch->pSignalSemaphoreInfos[i].value);
}

/* `version` is empty or 2. `buffers` and `buffer_count` name the fields of a batch that list its command buffers.
 * The measuring is a function apart, so that a submit which needs none stays cheap. */
#define SUBMIT_HOOK(name, version, has_infos, buffers, buffer_count) \
	static __attribute__((noinline)) const VkSubmitInfo##version *measure_##name( \
		struct submit *submit, uint32_t count, const VkSubmitInfo##version *batches) \
	{ \
		VkSubmitInfo##version *ours = copy_batches(submit, batches, count * sizeof(*batches)); \
		bool wraps = submit->wants_times || submit->device->query_allocator; \
\
		for (uint32_t i = 0; i < count; i++) { \
			struct buffer_list list = { batches[i].buffers, batches[i].buffer_count, has_infos }; \
\
			if (settings_inspection()->counts) \
				counts_sum_buffers(&submit->counts, &list); \
			if (wraps && list.count && wrap_batch(submit, ours && can_wrap##version(&batches[i]), &list)) { \
				ours[i].buffers = list.entries; \
				ours[i].buffer_count = list.count; \
			} \
		} \
		if (wraps) \
			timing_charge_us(&submit->timing); \
		return ours ? ours : batches; \
	} \
\
	static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkQueue handle, uint32_t count, \
	                                                  const VkSubmitInfo##version *batches, VkFence fence) \
	{ \
		struct submit submit; \
\
		begin_submit(&submit, handle, fence, "vk" #name); \
\
		for (uint32_t i = 0; i < count; i++) \
			note_signals##version(&submit.device->signals, &batches[i]); \
		if (submit.wants_times || settings_inspection()->follows_buffers) \
			batches = measure_##name(&submit, count, batches); \
		return end_submit(&submit, submit.device->vk.name(handle, count, batches, fence)); \
	}

SUBMIT_HOOK(QueueSubmit, , false, pCommandBuffers, commandBufferCount)
SUBMIT_HOOK(QueueSubmit2, 2, true, pCommandBufferInfos, commandBufferInfoCount)
SUBMIT_HOOK(QueueSubmit2KHR, 2, true, pCommandBufferInfos, commandBufferInfoCount)

const struct hook submit_hooks[] = { HOOK(QueueSubmit), HOOK(QueueSubmit2), HOOK(QueueSubmit2KHR), { 0 } };
