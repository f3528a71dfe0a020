/* Tests the tracking of command buffers and the counting of their commands, with a stub driver and no zones. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "layer/cmdbuf/buffer_pools.h"
#include "layer/cmdbuf/cmdbuf_zones.h"
#include "layer/cmdbuf/counts.h"
#include "session/intake/intake.h"
#include "tests/unit/unit.h"

#define UNUSED __attribute__((unused))
#define CALL(name) ((PFN_vk##name)find("vk" #name))
#define SPIN_NS (5 * NS_PER_MS)

struct handle_map devices;

static struct device gpu;
static uintptr_t key = 1;
/* Each element stands for a dispatchable object. */
static uintptr_t objects[COMMAND_BUFFERS_MAX + 1];
static VkCommandPool pool;

void cmdbuf_zones_begin_buffer(UNUSED struct command_buffer *buffer, UNUSED const VkCommandBufferBeginInfo *info)
{
}

void cmdbuf_markers_end(UNUSED struct command_buffer *buffer)
{
}

void cmdbuf_markers_clear(UNUSED struct command_buffer *buffer)
{
}

void cmdbuf_zones_before_work(UNUSED struct command_buffer *buffer, UNUSED enum command_kind kind)
{
}

void cmdbuf_zones_before_mesh_draw(UNUSED struct command_buffer *buffer)
{
}

void cmdbuf_zones_before_secondaries(UNUSED struct command_buffer *buffer, UNUSED uint32_t count,
                                     UNUSED const VkCommandBuffer *secondaries)
{
}

void cmdbuf_zones_after_secondaries(UNUSED struct command_buffer *buffer)
{
}

static int draws_passed_on;

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(UNUSED VkCommandBuffer handle,
                                                   UNUSED const VkCommandBufferBeginInfo *info)
{
	return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(UNUSED VkCommandBuffer handle)
{
	return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL draw_multi(UNUSED VkCommandBuffer handle, uint32_t count, UNUSED const void *draws,
                                             UNUSED uint32_t copies, UNUSED uint32_t first, UNUSED uint32_t stride)
{
	draws_passed_on += (int)count;
}

static VKAPI_ATTR void VKAPI_CALL execute(UNUSED VkCommandBuffer handle, UNUSED uint32_t count,
                                          UNUSED const VkCommandBuffer *secondaries)
{
}

static PFN_vkVoidFunction find(const char *name)
{
	const struct hook *const tables[] = { buffer_hooks, counting_hooks };

	for (size_t i = 0; i < 2; i++)
		for (const struct hook *hook = tables[i]; hook->name; hook++)
			if (strcmp(hook->name, name) == 0)
				return hook->function;
	abort();
}

static VkCommandBuffer allocate(size_t index)
{
	VkCommandBuffer handle = (VkCommandBuffer)&objects[index];

	objects[index] = key;
	buffer_pools_add_buffers(&gpu, &(VkCommandBufferAllocateInfo){ .commandPool = pool, .commandBufferCount = 1 },
	                         &handle);
	return handle;
}

static void begin(VkCommandBuffer handle)
{
	CALL(BeginCommandBuffer)(handle, &(VkCommandBufferBeginInfo){ 0 });
}

static void record(VkCommandBuffer handle, uint32_t draws)
{
	begin(handle);
	CALL(CmdDrawMultiEXT)(handle, draws, NULL, 1, 0, 0);
	CALL(EndCommandBuffer)(handle);
}

static void submit(VkCommandBuffer handle)
{
	struct submitted_counts sum = { 0 };

	counts_sum_buffers(&sum, &(struct buffer_list){ .entries = &handle, .count = 1 });
	counts_add_submit(&sum);
}

static bool end_frame(struct command_totals *totals)
{
	int64_t at_ns;

	counts_end_frame(1);
	return counts_take(&at_ns, totals);
}

static void spin(void)
{
	for (int64_t until_ns = clock_thread_cpu_ns() + SPIN_NS; clock_thread_cpu_ns() < until_ns;)
		continue;
}

static int create_pool(UNUSED void **state)
{
	memset(&pool, 1, sizeof(uint64_t));
	buffer_pools_add_pool(&gpu, pool, &(VkCommandPoolCreateInfo){ .queueFamilyIndex = 2 });
	return 0;
}

static int destroy_pool(UNUSED void **state)
{
	struct command_totals totals;

	buffer_pools_remove_all(&gpu);
	end_frame(&totals);
	return 0;
}

TEST(commands_count_as_often_as_they_are_executed)
{
	VkCommandBuffer primary = allocate(0), secondary = allocate(1);
	struct command_totals totals;

	record(primary, 100);
	record(secondary, 3);
	begin(primary);
	CALL(CmdExecuteCommands)(primary, 2, (VkCommandBuffer[]){ secondary, secondary });
	CALL(EndCommandBuffer)(primary);
	submit(primary);
	submit(primary);
	assert_true(end_frame(&totals));
	assert_int_equal(totals.counts.of[COMMAND_DRAW], 12);
	assert_int_equal(totals.submits, 2);
}

typedef void(VKAPI_PTR *update_memory_call)(VkCommandBuffer, const void *, VkFlags, VkDeviceSize, const void *);

static const void *info_passed_on;

static VKAPI_ATTR void VKAPI_CALL take_info(UNUSED VkCommandBuffer handle, const void *info)
{
	info_passed_on = info;
}

static VKAPI_ATTR void VKAPI_CALL update_memory(UNUSED VkCommandBuffer handle, UNUSED const void *range,
                                                UNUSED VkFlags flags, UNUSED VkDeviceSize size_bytes, const void *data)
{
	info_passed_on = data;
}

TEST(commands_that_take_device_addresses_count_too)
{
	static const char *const names[] = { "vkCmdDrawIndirect2KHR", "vkCmdDispatchIndirect2KHR", "vkCmdCopyMemoryKHR" };
	VkCommandBuffer handle = allocate(0);
	struct command_totals totals;

	gpu.counted_vk.of[CMD_DrawIndirect2KHR] = gpu.counted_vk.of[CMD_DispatchIndirect2KHR] =
		gpu.counted_vk.of[CMD_CopyMemoryKHR] = (PFN_vkVoidFunction)take_info;
	gpu.counted_vk.of[CMD_UpdateMemoryKHR] = (PFN_vkVoidFunction)update_memory;
	begin(handle);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		((plain_command)find(names[i]))(handle, &names[i]);
		assert_ptr_equal(info_passed_on, &names[i]);
	}
	((update_memory_call)find("vkCmdUpdateMemoryKHR"))(handle, NULL, 0, 64, objects);
	assert_ptr_equal(info_passed_on, objects);
	CALL(EndCommandBuffer)(handle);
	submit(handle);
	assert_true(end_frame(&totals));
	assert_int_equal(totals.counts.of[COMMAND_DRAW], 1);
	assert_int_equal(totals.counts.of[COMMAND_DISPATCH], 1);
	assert_int_equal(totals.counts.of[COMMAND_TRANSFER], 2);
	assert_int_equal(totals.counts.uploaded_bytes, 64);
}

TEST(buffers_go_singly_or_with_their_pool)
{
	VkCommandBuffer handles[] = { allocate(0), allocate(1), allocate(2), allocate(3) };

	buffer_pools_remove_buffers(&gpu, pool, 3, (VkCommandBuffer[]){ handles[1], VK_NULL_HANDLE, handles[3] });
	assert_null(command_buffer_of(handles[1]));
	assert_null(command_buffer_of(handles[3]));
	assert_int_equal(command_buffer_of(handles[2])->family, 2);
	buffer_pools_remove_pool(&gpu, pool);
	assert_null(command_buffer_of(handles[0]));
	assert_null(command_buffer_of(handles[2]));
}

TEST(past_the_limit_a_frame_has_no_counts_and_the_game_still_draws)
{
	VkCommandBuffer first = allocate(0);
	struct command_totals totals;

	for (size_t i = 1; i < COMMAND_BUFFERS_MAX; i++)
		assert_non_null(command_buffer_of(allocate(i)));

	VkCommandBuffer extra = allocate(COMMAND_BUFFERS_MAX);

	draws_passed_on = 0;
	record(extra, 5);
	record(first, 7);
	assert_int_equal(draws_passed_on, 12);
	submit(first);
	submit(extra);
	assert_false(end_frame(&totals));
	submit(first);
	assert_true(end_frame(&totals));
	assert_int_equal(totals.counts.of[COMMAND_DRAW], 7);
}

static void *end_elsewhere(void *handle)
{
	CALL(EndCommandBuffer)(handle);
	return NULL;
}

TEST(recording_time_counts_once_and_for_the_thread_that_began)
{
	VkCommandBuffer outer = allocate(0), inner = allocate(1);
	int64_t start_ns = clock_thread_cpu_ns();
	struct command_totals totals;
	pthread_t thread;

	begin(outer);
	spin();
	begin(inner);
	spin();
	CALL(EndCommandBuffer)(inner);
	spin();
	pthread_create(&thread, NULL, end_elsewhere, outer);
	pthread_join(thread, NULL);
	spin();
	record(inner, 1);
	assert_true(end_frame(&totals));
	assert_in_range(totals.recording_ns, 3 * SPIN_NS, clock_thread_cpu_ns() - start_ns - SPIN_NS);
}

static void keep(UNUSED void *device)
{
}

#define WITH_POOL(test) cmocka_unit_test_setup_teardown(test, create_pool, destroy_pool)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_POOL(commands_count_as_often_as_they_are_executed),
		WITH_POOL(commands_that_take_device_addresses_count_too),
		WITH_POOL(buffers_go_singly_or_with_their_pool),
		WITH_POOL(past_the_limit_a_frame_has_no_counts_and_the_game_still_draws),
		WITH_POOL(recording_time_counts_once_and_for_the_thread_that_began),
	};

	gpu.vk.BeginCommandBuffer = begin_buffer;
	gpu.vk.EndCommandBuffer = end_buffer;
	gpu.vk.CmdExecuteCommands = execute;
	gpu.counted_vk.of[CMD_DrawMultiEXT] = (PFN_vkVoidFunction)draw_multi;
	handle_map_add(&devices, key, &gpu);

	intake.settings.inspection = (struct inspection){ .follows_buffers = true, .counts = true };
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	handle_map_finish(&devices, keep);
	return failed;
}
