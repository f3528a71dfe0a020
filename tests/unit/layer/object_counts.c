/* Tests the hooks that count objects, with a stub driver that only returns handles. */
#include "base/macros.h"
#include "layer/cmdbuf/buffer_pools.h"
#include "layer/cmdbuf/cmdbuf_zones.h"
#include "layer/hooks/object_totals.h"
#include "layer/swapchain/display.h"
#include "session/intake/api.h"
#include "tests/unit/census_value.h"
#include "tests/unit/unit.h"

#define UNUSED __attribute__((unused))
#define CALL(name) ((PFN_vk##name)find("vk" #name))

struct handle_map devices;

static struct instance instance = { .active = true };
static struct device gpu = { .instance = &instance };
static uintptr_t key = 1;
static VkDevice handle = (VkDevice)&key;
static VkResult driver_result;
static uint64_t last_handle = UINT64_C(0x55d0c0000000), handle_stride = 16;

void device_report_loss(struct device *device)
{
	device->lost = true;
}

void display_game_waited(UNUSED struct device *device, UNUSED VkSwapchainKHR chain, UNUSED uint64_t id,
                         UNUSED int64_t start_ns, UNUSED VkResult result)
{
}

/* Stubs: by default, no command buffer is tracked. */
void buffer_pools_add_pool(UNUSED struct device *device, UNUSED VkCommandPool pool,
                           UNUSED const VkCommandPoolCreateInfo *info)
{
}

void buffer_pools_add_buffers(UNUSED struct device *device, UNUSED const VkCommandBufferAllocateInfo *info,
                              UNUSED const VkCommandBuffer *handles)
{
}

void buffer_pools_remove_buffers(UNUSED struct device *device, UNUSED VkCommandPool pool, UNUSED uint32_t count,
                                 UNUSED const VkCommandBuffer *handles)
{
}

void buffer_pools_remove_pool(UNUSED struct device *device, UNUSED VkCommandPool pool)
{
}

void cmdbuf_zones_add_query_pool(UNUSED const struct device *device, UNUSED const VkQueryPoolCreateInfo *info,
                                 UNUSED VkQueryPool pool)
{
}

void cmdbuf_zones_forget_query_pool(UNUSED const struct device *device, UNUSED VkQueryPool pool)
{
}

void api_count_allocation(UNUSED uint64_t bytes)
{
}

static PFN_vkVoidFunction find(const char *name)
{
	const struct hook *const tables[] = { count_hooks, pipeline_hooks, resource_hooks, wait_hooks };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct hook *hook = tables[i]; hook->name; hook++)
			if (strcmp(hook->name, name) == 0)
				return hook->function;
	return NULL;
}

static VkResult make(void *made)
{
	last_handle += handle_stride;
	memcpy(made, &last_handle, sizeof(last_handle));
	return driver_result;
}

#define DRIVER(create, destroy, info_type, type) \
	static VKAPI_ATTR VkResult VKAPI_CALL driver_##create(UNUSED VkDevice on, UNUSED const info_type *info, \
	                                                      UNUSED const VkAllocationCallbacks *with, Vk##type *made) \
	{ \
		return make(made); \
	} \
	static VKAPI_ATTR void VKAPI_CALL driver_##destroy(UNUSED VkDevice on, UNUSED Vk##type object, \
	                                                   UNUSED const VkAllocationCallbacks *with) \
	{ \
	}

DRIVER(CreateFence, DestroyFence, VkFenceCreateInfo, Fence)
DRIVER(CreateBuffer, DestroyBuffer, VkBufferCreateInfo, Buffer)
DRIVER(AllocateMemory, FreeMemory, VkMemoryAllocateInfo, DeviceMemory)
DRIVER(CreateDescriptorPool, DestroyDescriptorPool, VkDescriptorPoolCreateInfo, DescriptorPool)

static VKAPI_ATTR VkResult VKAPI_CALL driver_AllocateDescriptorSets(UNUSED VkDevice on,
                                                                    UNUSED const VkDescriptorSetAllocateInfo *info,
                                                                    VkDescriptorSet *sets)
{
	return make(sets);
}

static VKAPI_ATTR VkResult VKAPI_CALL driver_ResetDescriptorPool(UNUSED VkDevice on, UNUSED VkDescriptorPool pool,
                                                                 UNUSED VkDescriptorPoolResetFlags flags)
{
	return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL driver_create(UNUSED VkDevice on, UNUSED const void *info,
                                                    UNUSED const VkAllocationCallbacks *with, void *made)
{
	return make(made);
}

static int64_t value(const char *name)
{
	return census_value(object_totals_add, name);
}

TEST(only_what_was_really_made_or_destroyed_counts)
{
	VkFence fence;

	for (int i = 0; i < 4; i++) {
		driver_result = i ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
		CALL(CreateFence)(handle, NULL, NULL, &fence);
	}
	CALL(DestroyFence)(handle, fence, NULL);
	CALL(DestroyFence)(handle, VK_NULL_HANDLE, NULL);
	assert_int_equal(value("VkFence objects"), 2);
}

TEST(acceleration_structures_made_by_address_are_counted)
{
	VkAccelerationStructureKHR made;

	/* The two calls differ only in their structure. */
	((PFN_vkCreateAccelerationStructureKHR)find("vkCreateAccelerationStructure2KHR"))(handle, NULL, NULL, &made);
	assert_int_equal(value("VkAccelerationStructureKHR objects"), 1);
}

TEST(memory_is_counted_by_heap)
{
	VkDeviceMemory memory[3];

	gpu.caps.memory = (VkPhysicalDeviceMemoryProperties){
		.memoryTypes = { { .heapIndex = 1 }, { .heapIndex = 0 } },
		.memoryHeapCount = 2,
		.memoryHeaps = { { .flags = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT } },
	};
	for (uint32_t i = 0; i < 3; i++) {
		VkMemoryAllocateInfo info = { .allocationSize = 1000 << i, .memoryTypeIndex = i % 2 };

		CALL(AllocateMemory)(handle, &info, NULL, &memory[i]);
	}
	CALL(FreeMemory)(handle, memory[0], NULL);
	assert_int_equal(value("Vulkan memory in heap 0 (device)"), 2000);
	assert_int_equal(value("Vulkan memory in heap 1 (host)"), 4000);
	assert_int_equal(value("VkDeviceMemory objects"), 2);
	assert_int_equal(gpu.allocated_bytes, 2000);
}

TEST(descriptor_sets_go_with_their_pool)
{
	VkDescriptorPool pools[3];
	VkDescriptorSet sets[4];

	for (uint32_t i = 0; i < 3; i++) {
		CALL(CreateDescriptorPool)(handle, NULL, NULL, &pools[i]);

		VkDescriptorSetAllocateInfo info = { .descriptorPool = pools[i], .descriptorSetCount = 1u << i };

		CALL(AllocateDescriptorSets)(handle, &info, sets);
	}
	assert_int_equal(value("VkDescriptorSet objects"), 7);
	CALL(ResetDescriptorPool)(handle, pools[0], 0);
	CALL(DestroyDescriptorPool)(handle, pools[1], NULL);
	assert_int_equal(value("VkDescriptorSet objects"), 4);
	assert_int_equal(value("VkDescriptorPool objects"), 2);
}

static void make_buffers(size_t count)
{
	VkBuffer buffer;

	while (count-- > 0)
		CALL(CreateBuffer)(handle, &(VkBufferCreateInfo){ .size = 1000 }, NULL, &buffer);
}

/* Destroys the newest buffers. */
static void destroy_buffers(size_t count)
{
	for (VkBuffer buffer; count-- > 0; last_handle -= handle_stride) {
		memcpy(&buffer, &last_handle, sizeof(last_handle));
		CALL(DestroyBuffer)(handle, buffer, NULL);
	}
}

/* Handles are counters, or addresses that lie an object's size apart. */
TEST(bytes_are_exact_however_handles_are_spaced)
{
	for (handle_stride = 1; handle_stride <= 4096; handle_stride += handle_stride < 16 ? 1 : 48) {
		make_buffers(2000);
		assert_int_equal(value("VkBuffer bytes"), 2000 * 1000);
		destroy_buffers(2000);
	}
	handle_stride = 304;
}

TEST(bytes_are_exact_for_half_a_million_buffers_and_absent_past_the_limit)
{
	make_buffers(500000);
	assert_int_equal(value("VkBuffer bytes"), 500000 * 1000);
	make_buffers(800000);
	assert_int_equal(value("VkBuffer bytes"), ABSENT);
	assert_int_equal(value("VkBuffer objects"), 1300000);
	destroy_buffers(1299999);
	assert_int_equal(value("VkBuffer bytes"), 1000);
}

TEST(many_allocations_and_pools_are_all_counted)
{
	int64_t sets_before = value("VkDescriptorSet objects"), bytes_before = gpu.allocated_bytes;

	for (int i = 0; i < 50000; i++) {
		VkDescriptorSetAllocateInfo info = { .descriptorSetCount = 1 };
		VkDescriptorSet set;
		VkDeviceMemory memory;

		CALL(AllocateMemory)
		(handle, &(VkMemoryAllocateInfo){ .allocationSize = 8, .memoryTypeIndex = 1 }, NULL, &memory);
		CALL(CreateDescriptorPool)(handle, NULL, NULL, &info.descriptorPool);
		CALL(ResetDescriptorPool)(handle, info.descriptorPool, 0);
		CALL(AllocateDescriptorSets)(handle, &info, &set);
	}
	assert_int_equal(gpu.allocated_bytes - bytes_before, 8 * 50000);
	assert_int_equal(value("VkDescriptorSet objects") - sets_before, 50000);
}

TEST(a_total_is_absent_if_two_devices_both_lack_objects)
{
	static struct device others[2] = { { .instance = &instance }, { .instance = &instance } };

	for (size_t i = 0; i < COUNT_OF(others); i++) {
		others[i].counts.image_bytes.missing = 1;
		assert_true(handle_map_add(&devices, key + 1 + i, &others[i]));
	}
	assert_int_equal(value("VkImage bytes"), ABSENT);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		handle_map_remove(&devices, key + 1 + i);
}

TEST(what_is_left_on_a_device_goes_with_it)
{
	handle_map_remove(&devices, key);
	object_counts_finish(&gpu);
	assert_int_equal(value("VkFence objects"), ABSENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_was_really_made_or_destroyed_counts),
		cmocka_unit_test(acceleration_structures_made_by_address_are_counted),
		cmocka_unit_test(memory_is_counted_by_heap),
		cmocka_unit_test(descriptor_sets_go_with_their_pool),
		cmocka_unit_test(bytes_are_exact_however_handles_are_spaced),
		cmocka_unit_test(bytes_are_exact_for_half_a_million_buffers_and_absent_past_the_limit),
		cmocka_unit_test(many_allocations_and_pools_are_all_counted),
		cmocka_unit_test(a_total_is_absent_if_two_devices_both_lack_objects),
		cmocka_unit_test(what_is_left_on_a_device_goes_with_it),
	};

	gpu.vk = (struct device_dispatch){
		.CreateAccelerationStructure2KHR = driver_create,
		.CreateFence = driver_CreateFence,
		.DestroyFence = driver_DestroyFence,
		.CreateBuffer = driver_CreateBuffer,
		.DestroyBuffer = driver_DestroyBuffer,
		.AllocateMemory = driver_AllocateMemory,
		.FreeMemory = driver_FreeMemory,
		.CreateDescriptorPool = driver_CreateDescriptorPool,
		.DestroyDescriptorPool = driver_DestroyDescriptorPool,
		.AllocateDescriptorSets = driver_AllocateDescriptorSets,
		.ResetDescriptorPool = driver_ResetDescriptorPool,
	};
	return handle_map_add(&devices, key, &gpu) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
