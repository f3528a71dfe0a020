/* The hooks, above a driver that only hands out handles. */
#include "base/macros.h"
#include "layer/api.h"
#include "layer/buffers/zones.h"
#include "layer/display.h"
#include "tests/unit/census_value.h"
#include "tests/unit/unit.h"

#define UNUSED __attribute__((unused))
#define CALL(name) ((PFN_vk##name)find("vk" #name))

struct handle_map devices;
pthread_rwlock_t devices_lock = PTHREAD_RWLOCK_INITIALIZER;

static struct instance instance = { .active = true };
static struct device gpu = { .instance = &instance };
static uintptr_t key = 1;
static VkDevice handle = (VkDevice)&key;
static VkResult driver_result;

void device_report_loss(struct device *device)
{
	device->lost = true;
}

void display_pause(UNUSED const struct device *device)
{
}

/* As by default, no command buffer is followed. */
void command_pool_follow(UNUSED struct device *device, UNUSED VkCommandPool pool,
                         UNUSED const VkCommandPoolCreateInfo *info)
{
}

void command_buffers_follow(UNUSED struct device *device, UNUSED const VkCommandBufferAllocateInfo *info,
                            UNUSED const VkCommandBuffer *handles)
{
}

void command_buffers_drop(UNUSED struct device *device, UNUSED VkCommandPool pool, UNUSED uint32_t count,
                          UNUSED const VkCommandBuffer *handles)
{
}

void command_pool_drop(UNUSED struct device *device, UNUSED VkCommandPool pool)
{
}

void zones_add_query_pool(UNUSED const struct device *device, UNUSED const VkQueryPoolCreateInfo *info,
                          UNUSED VkQueryPool pool)
{
}

void zones_forget_query_pool(UNUSED const struct device *device, UNUSED VkQueryPool pool)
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
	static uint64_t last;

	last += 16;
	memcpy(made, &last, sizeof(last));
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

static int64_t value(const char *name)
{
	return census_value(object_counts_add, name);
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

TEST(memory_is_counted_by_heap)
{
	VkDeviceMemory memory[3];

	gpu.abilities.memory = (VkPhysicalDeviceMemoryProperties){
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

TEST(what_is_left_on_a_device_goes_with_it)
{
	handle_map_remove(&devices, key);
	assert_int_equal(value("VkFence objects"), ABSENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_was_really_made_or_destroyed_counts),
		cmocka_unit_test(memory_is_counted_by_heap),
		cmocka_unit_test(descriptor_sets_go_with_their_pool),
		cmocka_unit_test(what_is_left_on_a_device_goes_with_it),
	};

	gpu.vk = (struct device_dispatch){
		.CreateFence = driver_CreateFence,
		.DestroyFence = driver_DestroyFence,
		.AllocateMemory = driver_AllocateMemory,
		.FreeMemory = driver_FreeMemory,
		.CreateDescriptorPool = driver_CreateDescriptorPool,
		.DestroyDescriptorPool = driver_DestroyDescriptorPool,
		.AllocateDescriptorSets = driver_AllocateDescriptorSets,
		.ResetDescriptorPool = driver_ResetDescriptorPool,
	};
	return handle_map_add(&devices, key, &gpu) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
