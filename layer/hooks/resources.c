/* Hooks for memory, images, buffers and descriptor pools. */
#include "layer/cmdbuf/pass_objects.h"
#include "layer/hooks/timed_hook.h"
#include "session/intake/api.h"

/* `size_bytes` is evaluated only on success. */
#define RESOURCE_HOOK(name, kind, size_bytes, ...) \
	TIMED_HOOK(name, timing_begin_light(&timing, kind, function), \
	           timing.call.bytes = result == VK_SUCCESS ? (size_bytes) : 0, __VA_ARGS__)

/* For a call that returns nothing. The expression `forget` removes what the layer has stored about the object. */
#define RELEASE_HOOK(name, forget, parameters, arguments) \
	static VKAPI_ATTR void VKAPI_CALL hook_##name parameters \
	{ \
		struct device *device = device_of(handle); \
		struct timing timing; \
\
		(void)(forget); \
		timing_begin_light(&timing, CALL_UPKEEP, "vk" #name); \
		device->vk.name arguments; \
		timing_end(&timing); \
	}

#define LIFETIME_HOOKS(name, size_bytes, forget) \
	RESOURCE_HOOK( \
		Create##name, CALL_CREATION, note_creation(device, COUNTED_##name, size_bytes), \
		(VkDevice handle, const Vk##name##CreateInfo *info, const VkAllocationCallbacks *allocator, Vk##name *made), \
		(handle, info, allocator, made)) \
	RELEASE_HOOK(Destroy##name, (forget, object_counts_change(&device->counts, COUNTED_##name, object ? -1 : 0)), \
	             (VkDevice handle, Vk##name object, const VkAllocationCallbacks *allocator), \
	             (handle, object, allocator))
#define BIND_HOOK(name) \
	RESOURCE_HOOK(Bind##name##Memory, CALL_UPKEEP, 0, \
	              (VkDevice handle, Vk##name object, VkDeviceMemory memory, VkDeviceSize offset), \
	              (handle, object, memory, offset))
#define INFO_HOOK(name) RESOURCE_HOOK(name, CALL_UPKEEP, 0, (VkDevice handle, const void *info), (handle, info))
#define LIST_HOOK(name) \
	RESOURCE_HOOK(name, CALL_UPKEEP, 0, (VkDevice handle, uint32_t count, const void *infos), (handle, count, infos))
#define MAP2_HOOK(name) \
	RESOURCE_HOOK(name, CALL_MAP, mapped_bytes(device, info->memory, info->offset, info->size), \
	              (VkDevice handle, const struct memory_map_info *info, void **data), (handle, info, data))

/* An allocation's note is its size, with its heap's index in the top byte. */
#define HEAP_SHIFT 56
#define SIZE_MASK ((UINT64_C(1) << HEAP_SHIFT) - 1)

static uint64_t note_creation(struct device *device, enum counted_type type, uint64_t size_bytes)
{
	object_counts_change(&device->counts, type, 1);
	return size_bytes;
}

static struct handle_notes *sizes_of(struct device *device, enum counted_type type)
{
	return type == COUNTED_Image ? &device->counts.image_bytes : &device->counts.buffer_bytes;
}

static uint64_t note_size(struct device *device, enum counted_type type, uint64_t object, uint64_t size_bytes)
{
	if (handle_notes_add(sizes_of(device, type), object, size_bytes))
		device->counts.type_bytes[type] += (int64_t)size_bytes;
	return size_bytes;
}

static void forget_size(struct device *device, enum counted_type type, uint64_t object)
{
	device->counts.type_bytes[type] -= (int64_t)handle_notes_take(sizes_of(device, type), object);
}

/* Returns 0 for a disjoint image, which may not be queried this way, and for a sparse image, which holds no memory. */
static uint64_t image_bytes(const struct device *device, const VkImageCreateInfo *info, VkImage image)
{
	VkMemoryRequirements needs = { 0 };

	if (!(info->flags & (VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_SPARSE_BINDING_BIT)))
		device->vk.GetImageMemoryRequirements(device->handle, image, &needs);
	return needs.size;
}

static uint64_t note_image(struct device *device, const VkImageCreateInfo *info, VkImage image)
{
	pass_object_add_image(device, info, image);
	return note_size(device, COUNTED_Image, HANDLE_BITS(image), image_bytes(device, info, image));
}

static void forget_image(struct device *device, VkImage image)
{
	pass_object_forget(device, VK_OBJECT_TYPE_IMAGE, HANDLE_BITS(image));
	forget_size(device, COUNTED_Image, HANDLE_BITS(image));
}

/* Returns 0, since the size of a descriptor pool is unknown. */
static uint64_t note_pool(struct device *device, VkDescriptorPool pool)
{
	handle_notes_add(&device->counts.descriptor_sets, HANDLE_BITS(pool), 0);
	return 0;
}

static void change_heap(struct device *device, uint32_t heap, int64_t change_bytes)
{
	device->counts.heap_bytes[heap] += change_bytes;
	if (device->caps.memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
		device->allocated_bytes += change_bytes;
}

static uint64_t mapped_bytes(struct device *device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size)
{
	if (size != VK_WHOLE_SIZE)
		return size;

	uint64_t whole = handle_notes_get(&device->allocation_bytes, HANDLE_BITS(memory)) & SIZE_MASK;

	return whole > offset ? whole - offset : 0;
}

static uint64_t note_allocation(struct device *device, const VkMemoryAllocateInfo *info, VkDeviceMemory allocation)
{
	const VkPhysicalDeviceMemoryProperties *memory = &device->caps.memory;
	uint32_t heap = memory->memoryTypes[info->memoryTypeIndex % VK_MAX_MEMORY_TYPES].heapIndex;
	uint64_t size_bytes = info->allocationSize & SIZE_MASK;

	if (handle_notes_add(&device->allocation_bytes, HANDLE_BITS(allocation), size_bytes | (uint64_t)heap << HEAP_SHIFT))
		change_heap(device, heap, (int64_t)size_bytes);
	api_count_allocation(size_bytes);
	return note_creation(device, COUNTED_DeviceMemory, size_bytes);
}

static void forget_allocation(struct device *device, VkDeviceMemory memory)
{
	uint64_t note = handle_notes_take(&device->allocation_bytes, HANDLE_BITS(memory));

	change_heap(device, note >> HEAP_SHIFT, -(int64_t)(note & SIZE_MASK));
	object_counts_change(&device->counts, COUNTED_DeviceMemory, memory ? -1 : 0);
}

RESOURCE_HOOK(AllocateMemory, CALL_ALLOCATION, note_allocation(device, info, *memory),
              (VkDevice handle, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
               VkDeviceMemory *memory),
              (handle, info, allocator, memory))
RELEASE_HOOK(FreeMemory, forget_allocation(device, memory),
             (VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator),
             (handle, memory, allocator))
RELEASE_HOOK(UnmapMemory, 0, (VkDevice handle, VkDeviceMemory memory), (handle, memory))
RESOURCE_HOOK(MapMemory, CALL_MAP, mapped_bytes(device, memory, offset, size),
              (VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size, VkMemoryMapFlags flags,
               void **data),
              (handle, memory, offset, size, flags, data))
RESOURCE_HOOK(QueueBindSparse, CALL_UPKEEP, 0,
              (VkQueue handle, uint32_t count, const VkBindSparseInfo *infos, VkFence fence),
              (handle, count, infos, fence))

/* clang-format off */
MAP2_HOOK(MapMemory2)
MAP2_HOOK(MapMemory2KHR)
INFO_HOOK(UnmapMemory2)
INFO_HOOK(UnmapMemory2KHR)
INFO_HOOK(CopyMemoryToImage)
INFO_HOOK(CopyMemoryToImageEXT)
LIST_HOOK(TransitionImageLayout)
LIST_HOOK(TransitionImageLayoutEXT)
LIST_HOOK(FlushMappedMemoryRanges)
LIST_HOOK(InvalidateMappedMemoryRanges)
LIST_HOOK(BindBufferMemory2)
LIST_HOOK(BindBufferMemory2KHR)
LIST_HOOK(BindImageMemory2)
LIST_HOOK(BindImageMemory2KHR)
BIND_HOOK(Buffer)
BIND_HOOK(Image)
LIFETIME_HOOKS(Buffer, note_size(device, COUNTED_Buffer, HANDLE_BITS(*made), info->size),
               forget_size(device, COUNTED_Buffer, HANDLE_BITS(object)))
LIFETIME_HOOKS(Image, note_image(device, info, *made), forget_image(device, object))
LIFETIME_HOOKS(DescriptorPool, note_pool(device, *made),
               handle_notes_take(&device->counts.descriptor_sets, HANDLE_BITS(object)))
/* clang-format on */

const struct hook resource_hooks[] = {
	HOOK(AllocateMemory),
	HOOK(FreeMemory),
	HOOK(MapMemory),
	HOOK_WITH_KHR(MapMemory2),
	HOOK(UnmapMemory),
	HOOK_WITH_KHR(UnmapMemory2),
	HOOK(CopyMemoryToImage),
	HOOK(CopyMemoryToImageEXT),
	HOOK(TransitionImageLayout),
	HOOK(TransitionImageLayoutEXT),
	HOOK(FlushMappedMemoryRanges),
	HOOK(InvalidateMappedMemoryRanges),
	HOOK(BindBufferMemory),
	HOOK_WITH_KHR(BindBufferMemory2),
	HOOK(BindImageMemory),
	HOOK_WITH_KHR(BindImageMemory2),
	HOOK(QueueBindSparse),
	HOOK_LIFETIME(Buffer),
	HOOK_LIFETIME(Image),
	HOOK_LIFETIME(DescriptorPool),
	{ 0 },
};
