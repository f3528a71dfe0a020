/* Counts the game's live Vulkan objects by type, and its memory by heap. Culprit's own objects are left out. */
#pragma once

#include "layer/handle_notes.h"
#include "layer/newer_vulkan.h"

#define COUNTED_TYPES(TYPE) \
	TYPE(AccelerationStructureKHR) \
	TYPE(Buffer) \
	TYPE(BufferView) \
	TYPE(CommandPool) \
	TYPE(DescriptorPool) \
	TYPE(DescriptorSetLayout) \
	TYPE(DescriptorUpdateTemplate) \
	TYPE(DeviceMemory) \
	TYPE(Event) \
	TYPE(Fence) \
	TYPE(Framebuffer) \
	TYPE(Image) \
	TYPE(ImageView) \
	TYPE(Pipeline) \
	TYPE(PipelineCache) \
	TYPE(PipelineLayout) \
	TYPE(QueryPool) \
	TYPE(RenderPass) \
	TYPE(Sampler) \
	TYPE(Semaphore) \
	TYPE(ShaderEXT) \
	TYPE(ShaderModule)

#define COUNTED_ENUMERATOR(name) COUNTED_##name,

enum counted_type {
	COUNTED_TYPES(COUNTED_ENUMERATOR) COUNTED_TYPE_COUNT
};

/* Each device has its own counts, so objects that the game leaks on a device vanish with it. Starts zeroed. */
struct object_counts {
	_Atomic int32_t live[COUNTED_TYPE_COUNT];
	_Atomic int64_t heap_bytes[VK_MAX_MEMORY_HEAPS];
	_Atomic int64_t type_bytes[COUNTED_TYPE_COUNT]; /* Kept only for buffers and images. */
	struct handle_notes buffer_bytes, image_bytes;
	/* How many objects each pool holds. Only one thread at a time may use a pool, so threads share no counter. */
	struct handle_notes descriptor_sets, command_buffers;
};

/* Any thread. */
static inline void object_counts_change(struct object_counts *counts, enum counted_type type, int32_t change)
{
	atomic_fetch_add_explicit(&counts->live[type], change, memory_order_relaxed);
}
