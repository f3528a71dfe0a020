#include "layer/timing/gpu_timer.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/sparse.h"
#include "core/gpu/gpu_clock.h"
#include "layer/gpu_objects.h"

#define FIRST_SLOTS 32
/* The initial slots of a device's first queue, if zones or counters are on. */
#define PREPARED_SLOTS 128
#define DONE_FLAGS 64
/* A slot keeps three command buffers for the device's life, so slots are added only if the shortage lasts. */
#define GROW_EVERY_PRESENTS 8
/* A queue is sporadic if more presents than this pass between its batches. Even a busy queue sees a few, with several
 * windows or a frame generator. */
#define SPORADIC_PRESENTS 4
#define COPIES_MAX (GPU_TIMER_TAIL_MAX - 2)
/* Copying queries is a dispatch on most GPUs, so consecutive slots share one copy. */
#define SLOTS_A_GROUP 8
#define SCRATCH_BYTES (128 * 1024)
#define CALIBRATE_EVERY_NS NS_PER_S
#define CALIBRATION_DEVIATION_MAX_NS (100 * NS_PER_US)

struct slot {
	VkCommandBuffer head, tail, copy;
	uint32_t batch, frame;
	int64_t submitted_ns;
	/* The done flag that is set after this slot's copy, and whether this is the last slot that the flag covers. */
	uint32_t done_flag;
	bool ends_done_flag;
};

/* The layout of the mapped buffer. */
struct results {
	uint64_t ticks[GPU_TIMER_SLOTS_MAX][2];
	_Atomic uint32_t done[DONE_FLAGS];
};

struct calibration {
	uint64_t ticks;
	int64_t at_ns;
};

/* How far each stage has come in `order`, which lists the slots in order of use. The counts wrap. */
struct progress {
	uint32_t wrapped, copied, done_flags;
	uint32_t frame, grown_frame;
	bool sporadic;
};

struct gpu_timer {
	struct device *device;
	struct queue *queue;
	VkQueryPool queries;
	VkCommandPool pool;
	struct mapped_buffer results;

	/* Used only by the submitting thread, while it holds `open`. */
	atomic_flag open;
	struct progress progress, at_open;
	size_t scratch_used;
	VkCommandBuffer tail[GPU_TIMER_TAIL_MAX];

	/* The analyzer appends free slots to `order`, up to `available`. The submitter advances `copies_submitted`. */
	_Atomic uint32_t available, copies_submitted, done_flags_read;
	_Atomic uint32_t slots_built, slots_enqueued;
	uint16_t order[GPU_TIMER_SLOTS_MAX];

	/* Used only by the analyzer thread. */
	uint32_t read;
	struct gpu_clock clock;
	uint64_t start_ticks; /* Of the batch last read. */

	/* The session's thread calibrates, and passes the results to the analyzer in the ring. */
	int64_t calibrated_ns;
	struct ring calibrations;
	struct calibration calibration_storage[4];

	VkCommandBuffer done_flags[DONE_FLAGS];
	VkCommandBuffer group_copies[GPU_TIMER_SLOTS_MAX / SLOTS_A_GROUP];
	struct slot slots[GPU_TIMER_SLOTS_MAX];
	alignas(max_align_t) unsigned char scratch[SCRATCH_BYTES];
};

static _Atomic uint32_t batches;

uint32_t gpu_timer_count_batch(void)
{
	return atomic_fetch_add_explicit(&batches, 1, memory_order_relaxed) + 1;
}

uint32_t gpu_timer_batches(void)
{
	return atomic_load_explicit(&batches, memory_order_relaxed);
}

static struct slot *slot_at(struct gpu_timer *timer, uint32_t place)
{
	return &timer->slots[timer->order[place % GPU_TIMER_SLOTS_MAX]];
}

struct gpu_timer *gpu_timer_open(struct queue *queue)
{
	struct gpu_timer *timer = queue->timer;

	if (!timer) {
		atomic_store_explicit(&queue->wants_timer, true, memory_order_relaxed);
		return NULL;
	}
	if (atomic_flag_test_and_set_explicit(&timer->open, memory_order_acquire))
		return NULL;
	timer->at_open = timer->progress;
	timer->scratch_used = 0;
	return timer;
}

bool gpu_timer_has_scratch(const struct gpu_timer *timer, size_t size_bytes)
{
	return size_bytes <= SCRATCH_BYTES - timer->scratch_used;
}

void *gpu_timer_scratch(struct gpu_timer *timer, size_t size_bytes)
{
	void *room = timer->scratch + timer->scratch_used;

	timer->scratch_used += (size_bytes + 7) & ~(size_t)7;
	return room;
}

/* Whether the slots from that position in `order` are a whole group, in sequence, and all used. */
static bool begins_group(const struct gpu_timer *timer, uint32_t place)
{
	uint32_t first = timer->order[place % GPU_TIMER_SLOTS_MAX];

	if (first % SLOTS_A_GROUP || timer->progress.wrapped - place < SLOTS_A_GROUP)
		return false;
	for (uint32_t i = 1; i < SLOTS_A_GROUP; i++)
		if (timer->order[(place + i) % GPU_TIMER_SLOTS_MAX] != first + i)
			return false;
	return true;
}

/* Copies are made a frame late and together, since a copy waits for its timestamp and so would drain the GPU. That
 * needs a later batch, which is certain only on the device's main queue, and only while every frame uses it. Other
 * queues copy at once. So does a queue that is out of slots, as during a load with no presents, and a queue whose
 * batches end with a copy of their steps anyway. */
static uint32_t add_copies(struct gpu_timer *timer, VkCommandBuffer *commands)
{
	struct progress *progress = &timer->progress;
	uint32_t count = 0;
	struct slot *slot = NULL;
	bool at_once = timer->queue != timer->device->queues || progress->sporadic ||
	               progress->wrapped == timer->available || timer->queue->step_log;

	if (progress->done_flags - timer->done_flags_read >= DONE_FLAGS)
		return 0;
	while (progress->copied != progress->wrapped && count < COPIES_MAX) {
		struct slot *next = slot_at(timer, progress->copied);

		if (next->frame == progress->frame && !at_once)
			break;

		bool is_group =
			begins_group(timer, progress->copied) && (at_once || next[SLOTS_A_GROUP - 1].frame != progress->frame);

		commands[count++] = is_group ? timer->group_copies[(next - timer->slots) / SLOTS_A_GROUP] : next->copy;
		for (const struct slot *past = next + (is_group ? SLOTS_A_GROUP : 1); next < past; progress->copied++) {
			slot = next++;
			slot->done_flag = progress->done_flags % DONE_FLAGS;
			slot->ends_done_flag = false;
		}
	}
	if (slot) {
		slot->ends_done_flag = true;
		commands[count++] = timer->done_flags[progress->done_flags++ % DONE_FLAGS];
	}
	return count;
}

struct gpu_wrap gpu_timer_wrap(struct gpu_timer *timer, uint32_t batch, uint32_t frame, int64_t now_ns)
{
	struct progress *progress = &timer->progress;
	struct gpu_wrap wrap = { .tail = timer->tail };

	if (frame != progress->frame) {
		progress->sporadic = frame - progress->frame > SPORADIC_PRESENTS;
		progress->frame = frame;
	}
	if (progress->wrapped != timer->available) {
		struct slot *slot = slot_at(timer, progress->wrapped++);

		slot->batch = batch;
		slot->frame = frame;
		slot->submitted_ns = now_ns;
		wrap.head = slot->head;
		timer->tail[wrap.tail_count++] = slot->tail;
	} else if (timer->slots_enqueued == timer->slots_built && timer->slots_built < GPU_TIMER_SLOTS_MAX &&
	           frame - progress->grown_frame >= GROW_EVERY_PRESENTS) {
		progress->grown_frame = frame;
		timer->queue->wants_timer = true;
	}
	wrap.tail_count += add_copies(timer, &timer->tail[wrap.tail_count]);
	return wrap;
}

void gpu_timer_close(struct gpu_timer *timer, bool submitted)
{
	if (submitted)
		atomic_store_explicit(&timer->copies_submitted, timer->progress.copied, memory_order_release);
	else
		timer->progress = timer->at_open;
	atomic_flag_clear_explicit(&timer->open, memory_order_release);
}

static void enqueue_free_slot(struct gpu_timer *timer, uint32_t index)
{
	uint32_t available = timer->available;

	timer->order[available % GPU_TIMER_SLOTS_MAX] = index;
	atomic_store_explicit(&timer->available, available + 1, memory_order_release);
}

static void take_updates(struct gpu_timer *timer)
{
	while (timer->slots_enqueued < timer->slots_built)
		enqueue_free_slot(timer, timer->slots_enqueued++);
	for (struct calibration calibration; ring_pop(&timer->calibrations, &calibration);)
		gpu_clock_calibrate(&timer->clock, calibration.ticks, calibration.at_ns);
}

/* Whether the GPU has copied the timestamps of the slot at that position in `order`. */
static bool is_finished(struct gpu_timer *timer, uint32_t place)
{
	const struct results *results = timer->results.data;

	return place != timer->copies_submitted && results->done[slot_at(timer, place)->done_flag];
}

uint32_t gpu_timer_finished(struct queue *queue)
{
	struct gpu_timer *timer = queue->timer;
	uint32_t count = 0;

	if (!timer || queue->device->lost)
		return 0;
	take_updates(timer);
	while (is_finished(timer, timer->read + count))
		count++;
	return count;
}

bool gpu_timer_read(struct queue *queue, struct gpu_batch *batch)
{
	struct gpu_timer *timer = queue->timer;

	if (!timer || queue->device->lost)
		return false;
	take_updates(timer);
	if (!is_finished(timer, timer->read))
		return false;

	struct results *results = timer->results.data;
	const struct slot *slot = slot_at(timer, timer->read);
	uint32_t index = slot - timer->slots;
	struct interval ran = gpu_clock_place(&timer->clock, results->ticks[index][0], results->ticks[index][1],
	                                      slot->submitted_ns, clock_now_ns());

	*batch = (struct gpu_batch){
		.number = slot->batch,
		.start_ns = ran.start_ns,
		.end_ns = ran.end_ns,
		.queue = (int32_t)(queue - queue->device->queues),
		.submitted_ns = slot->submitted_ns,
		.calibrated = timer->clock.calibrated,
	};
	timer->start_ticks = results->ticks[index][0];
	if (slot->ends_done_flag) {
		results->done[slot->done_flag] = 0;
		timer->done_flags_read++;
	}
	timer->read++;
	enqueue_free_slot(timer, index);
	return true;
}

int64_t gpu_timer_since_start_ns(const struct queue *queue, uint64_t ticks)
{
	const struct gpu_timer *timer = queue->timer;

	return (int64_t)gpu_clock_between_ns(&timer->clock, timer->start_ticks, ticks);
}

bool gpu_timer_needs_update(const struct queue *queue)
{
	return queue->wants_timer && !queue->timer_failed;
}

static VkResult record_head(struct gpu_timer *timer, VkCommandBuffer *commands, uint32_t query)
{
	const struct device_dispatch *vk = &timer->device->vk;

	TRY(gpu_begin_commands(timer->device, timer->pool, commands));
	vk->CmdResetQueryPool(*commands, timer->queries, query, 1);
	/* At the bottom of the pipe, so that earlier work and semaphore waits are not counted. */
	vk->CmdWriteTimestamp(*commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries, query);
	/* Lavapipe 22.3 delays a timestamp until the next barrier, after a dispatch has run. It also skips a barrier that
	 * ends a command buffer, so a reset follows. This barrier orders nothing. */
	if (device_is_software(timer->device))
		vk->CmdPipelineBarrier(*commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0,
		                       NULL, 0, NULL, 0, NULL);
	vk->CmdResetQueryPool(*commands, timer->queries, query + 1, 1);
	return vk->EndCommandBuffer(*commands);
}

static VkResult record_copy(struct gpu_timer *timer, VkCommandBuffer *commands, uint32_t first_slot, uint32_t slots)
{
	const struct device_dispatch *vk = &timer->device->vk;

	TRY(gpu_begin_commands(timer->device, timer->pool, commands));
	vk->CmdCopyQueryPoolResults(*commands, timer->queries, 2 * first_slot, 2 * slots, timer->results.buffer,
	                            2 * first_slot * sizeof(uint64_t), sizeof(uint64_t),
	                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
	return vk->EndCommandBuffer(*commands);
}

static VkResult record_slot(struct gpu_timer *timer, uint32_t index)
{
	const struct device_dispatch *vk = &timer->device->vk;
	struct slot *slot = &timer->slots[index];

	TRY(record_head(timer, &slot->head, 2 * index));
	TRY(gpu_begin_commands(timer->device, timer->pool, &slot->tail));
	vk->CmdWriteTimestamp(slot->tail, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries, 2 * index + 1);
	TRY(vk->EndCommandBuffer(slot->tail));
	if (index % SLOTS_A_GROUP == 0)
		TRY(record_copy(timer, &timer->group_copies[index / SLOTS_A_GROUP], index, SLOTS_A_GROUP));
	return record_copy(timer, &slot->copy, index, 1);
}

static VkResult record_done_flag(struct gpu_timer *timer, uint32_t index)
{
	const struct device_dispatch *vk = &timer->device->vk;
	VkCommandBuffer *commands = &timer->done_flags[index];

	TRY(gpu_begin_commands(timer->device, timer->pool, commands));
	mapped_buffer_publish(timer->device, &timer->results, *commands);
	vk->CmdFillBuffer(*commands, timer->results.buffer, offsetof(struct results, done) + index * sizeof(uint32_t),
	                  sizeof(uint32_t), 1);
	mapped_buffer_publish(timer->device, &timer->results, *commands);
	return vk->EndCommandBuffer(*commands);
}

static VkResult build(struct gpu_timer *timer, struct queue *queue)
{
	struct device *device = queue->device;
	VkQueryPoolCreateInfo queries = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.queryType = VK_QUERY_TYPE_TIMESTAMP,
		.queryCount = 2 * GPU_TIMER_SLOTS_MAX,
	};

	timer->device = device;
	timer->queue = queue;
	RING_INIT_ON(&timer->calibrations, timer->calibration_storage);
	gpu_clock_init(&timer->clock, device->caps.properties.limits.timestampPeriod, queue->timestamp_bits);
	TRY(GPU_MAKE(device, CreateQueryPool, &queries, &timer->queries));
	TRY(gpu_create_command_pool(device, queue->family, &timer->pool));
	TRY(mapped_buffer_init(device, &timer->results, sizeof(struct results), VK_BUFFER_USAGE_TRANSFER_DST_BIT, 0));
	memset(timer->results.data, 0, sizeof(struct results));
	for (uint32_t i = 0; i < DONE_FLAGS; i++)
		TRY(record_done_flag(timer, i));
	return VK_SUCCESS;
}

static VkResult grow(struct queue *queue, uint32_t least_slots)
{
	struct gpu_timer *timer = queue->timer;

	if (!timer) {
		timer = sparse_create(sizeof(*timer));

		VkResult result = timer ? build(timer, queue) : VK_ERROR_OUT_OF_HOST_MEMORY;

		if (result != VK_SUCCESS) {
			gpu_timer_destroy(timer);
			return result;
		}
		queue->timer = timer;
	}
	for (uint32_t wanted = CLAMP(2 * timer->slots_built, least_slots, GPU_TIMER_SLOTS_MAX); timer->slots_built < wanted;
	     timer->slots_built++)
		TRY(record_slot(timer, timer->slots_built));
	return VK_SUCCESS;
}

static void calibrate(struct gpu_timer *timer)
{
	static const VkCalibratedTimestampInfoEXT domains[] = {
		{ .sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT },
		{ .sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, .timeDomain = VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT },
	};
	const struct device *device = timer->device;
	uint64_t stamps[2], deviation_ns;

	if (!device->caps.calibrates || !device->vk.GetCalibratedTimestampsEXT ||
	    clock_now_ns() - timer->calibrated_ns < CALIBRATE_EVERY_NS)
		return;

	VkResult result = device->vk.GetCalibratedTimestampsEXT(device->handle, 2, domains, stamps, &deviation_ns);

	if (result != VK_SUCCESS)
		LOG_ONCE("GPU times may be placed less exactly: cannot read the GPU's clock: %s", result_name(result));
	if (result != VK_SUCCESS || deviation_ns > CALIBRATION_DEVIATION_MAX_NS)
		return;
	timer->calibrated_ns = (int64_t)stamps[1];
	ring_push(&timer->calibrations, &(struct calibration){ stamps[0], timer->calibrated_ns });
}

static void add_slots(struct queue *queue, uint32_t least_slots)
{
	VkResult result = grow(queue, least_slots);

	queue->wants_timer = false;
	queue->timer_failed = result != VK_SUCCESS;
	if (queue->timer_failed)
		LOG_ONCE("GPU timing is off or incomplete: cannot set up its queries: %s", result_name(result));
}

void gpu_timer_prepare(struct queue *queue)
{
	add_slots(queue, queue == queue->device->queues ? PREPARED_SLOTS : FIRST_SLOTS);
	if (queue->timer)
		take_updates(queue->timer);
}

void gpu_timer_update(struct queue *queue)
{
	if (gpu_timer_needs_update(queue))
		add_slots(queue, FIRST_SLOTS);
	if (queue->timer)
		calibrate(queue->timer);
}

void gpu_timer_destroy(struct gpu_timer *timer)
{
	if (!timer)
		return;

	const struct device *device = timer->device;

	device->vk.DestroyCommandPool(device->handle, timer->pool, NULL);
	device->vk.DestroyQueryPool(device->handle, timer->queries, NULL);
	mapped_buffer_finish(device, &timer->results);
	sparse_destroy(timer, sizeof(*timer));
}
