/* Ways to hold up a thread. */
#include <errno.h>

#include "tests/game/kit/internal.h"

#include "bulky_comp.h"

/* Large enough that a software driver asks the kernel for each allocation, so that the time is spent inside its
 * calls. */
#define ALLOCATION_BYTES (64 << 20)

static void name_pipeline(const struct kit_gpu *gpu, VkPipeline pipeline)
{
	PFN_vkSetDebugUtilsObjectNameEXT set_name =
		(PFN_vkSetDebugUtilsObjectNameEXT)vkGetDeviceProcAddr(gpu->device, "vkSetDebugUtilsObjectNameEXT");
	VkDebugUtilsObjectNameInfoEXT info = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
		.objectType = VK_OBJECT_TYPE_PIPELINE,
		.objectHandle = (uint64_t)pipeline,
		.pObjectName = "bulky <b>",
	};

	if (set_name)
		CHECK(set_name(gpu->device, &info));
}

unsigned kit_compile_for(struct kit_gpu *gpu, int64_t ns)
{
	int64_t end_ns = clock_now_ns() + ns;
	VkShaderModule shader = kit_shader_create(gpu, bulky_comp, sizeof(bulky_comp));
	unsigned count = 0;

	do {
		/* The clock as a seed defeats the driver's cache on disk too. */
		VkPipeline pipeline = kit_compute_pipeline_create(gpu, shader, (uint32_t)clock_now_ns());

		if (gpu->options.names_pipelines)
			name_pipeline(gpu, pipeline);
		vkDestroyPipeline(gpu->device, pipeline, NULL);
		count++;
	} while (clock_now_ns() < end_ns);
	vkDestroyShaderModule(gpu->device, shader, NULL);
	return count;
}

unsigned kit_allocate_for(struct kit_gpu *gpu, int64_t ns)
{
	int64_t end_ns = clock_now_ns() + ns;
	unsigned count = 0;

	do {
		struct kit_buffer buffer = kit_buffer_create(gpu, ALLOCATION_BYTES);
		void *mapped;

		CHECK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
		vkUnmapMemory(gpu->device, buffer.memory);
		kit_buffer_destroy(gpu, buffer);
		count++;
	} while (clock_now_ns() < end_ns);
	return count;
}

void kit_hoard_image(struct kit_gpu *gpu)
{
	VkImageCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
		.imageType = VK_IMAGE_TYPE_2D,
		.format = VK_FORMAT_R8G8B8A8_UNORM,
		.extent = { 256, 256, 1 },
		.mipLevels = 1,
		.arrayLayers = 1,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.usage = VK_IMAGE_USAGE_SAMPLED_BIT,
	};

	if (gpu->hoard_count == HOARD_MAX)
		kit_exit(1, "cannot keep more than %d images", HOARD_MAX);
	CHECK(vkCreateImage(gpu->device, &info, NULL, &gpu->hoard[gpu->hoard_count++]));
}

void kit_compute_for(struct kit_gpu *gpu, int64_t ns)
{
	VkCommandBuffer commands;
	VkCommandPool pool = kit_pool_create(gpu, &commands, 1);

	kit_commands_begin(commands);
	kit_load_record(gpu, commands, ns);
	kit_submit_and_wait(gpu, commands);
	vkDestroyCommandPool(gpu->device, pool, NULL);
}

void kit_spin_for(int64_t ns)
{
	int64_t end_ns = clock_now_ns() + ns;
	volatile uint32_t state = 1;

	/* Mostly arithmetic, so that it looks like work and not like waiting for the clock. */
	while (clock_now_ns() < end_ns) {
		for (int i = 0; i < 2000; i++)
			state = state * 1664525 + 1013904223;
	}
}

void kit_sleep_for(int64_t ns)
{
	struct timespec left = { .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };

	while (ns > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
		continue;
}

void kit_make_hazard(struct kit_gpu *gpu)
{
	struct kit_buffer buffer = kit_buffer_create(gpu, sizeof(uint32_t));
	VkCommandBuffer commands;
	VkCommandPool pool = kit_pool_create(gpu, &commands, 1);

	kit_commands_begin(commands);
	vkCmdFillBuffer(commands, buffer.handle, 0, VK_WHOLE_SIZE, 1);
	vkCmdFillBuffer(commands, buffer.handle, 0, VK_WHOLE_SIZE, 2);
	kit_submit_and_wait(gpu, commands);
	vkDestroyCommandPool(gpu->device, pool, NULL);
	kit_buffer_destroy(gpu, buffer);
}

void kit_time_out_for(struct kit_gpu *gpu, int64_t ns)
{
	static const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	int64_t until_ns = clock_now_ns() + ns;
	VkFence fence;

	CHECK(vkCreateFence(gpu->device, &info, NULL, &fence));
	do
		CHECK(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, 10 * NS_PER_MS));
	while (clock_now_ns() < until_ns);
	vkDestroyFence(gpu->device, fence, NULL);
}
