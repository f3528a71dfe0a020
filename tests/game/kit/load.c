/* GPU work of a chosen length: a compute shader whose speed is measured once. */
#include "tests/game/kit/internal.h"

#include "load_comp.h"

#define ROW_GROUPS_MAX 65535
#define MEASURED_NS (3 * NS_PER_MS)
#define MEASURED_GROUPS_MAX (1u << 24)
#define MEASUREMENTS 5

VkPipeline kit_compute_pipeline_create(const struct kit_gpu *gpu, VkShaderModule shader, uint32_t seed)
{
	static const VkSpecializationMapEntry entry = { .size = sizeof(seed) };
	VkSpecializationInfo constants = {
		.mapEntryCount = 1,
		.pMapEntries = &entry,
		.dataSize = sizeof(seed),
		.pData = &seed,
	};
	VkComputePipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
		.stage = {
			.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
			.stage = VK_SHADER_STAGE_COMPUTE_BIT,
			.module = shader,
			.pName = "main",
			.pSpecializationInfo = &constants,
		},
		.layout = gpu->load.layout,
	};
	VkPipeline pipeline;

	CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, SEALED(gpu, info), NULL, &pipeline));
	return pipeline;
}

static void create_layouts(struct kit_gpu *gpu)
{
	static const VkDescriptorSetLayoutBinding binding = {
		.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
		.descriptorCount = 1,
		.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
	};
	static const VkDescriptorSetLayoutCreateInfo set = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
		.bindingCount = 1,
		.pBindings = &binding,
	};
	VkPipelineLayoutCreateInfo pipeline = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
		.setLayoutCount = 1,
		.pSetLayouts = &gpu->load.set_layout,
	};

	CHECK(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->load.set_layout));
	CHECK(vkCreatePipelineLayout(gpu->device, &pipeline, NULL, &gpu->load.layout));
}

static void create_set(struct kit_gpu *gpu)
{
	static const VkDescriptorPoolSize size = { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1 };
	static const VkDescriptorPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
		.maxSets = 1,
		.poolSizeCount = 1,
		.pPoolSizes = &size,
	};
	struct kit_load *load = &gpu->load;

	CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &load->pool));
	VkDescriptorSetAllocateInfo allocation = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
		.descriptorPool = load->pool,
		.descriptorSetCount = 1,
		.pSetLayouts = &load->set_layout,
	};
	CHECK(vkAllocateDescriptorSets(gpu->device, &allocation, &load->set));
	VkWriteDescriptorSet write = {
		.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
		.dstSet = load->set,
		.descriptorCount = 1,
		.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
		.pBufferInfo = &(VkDescriptorBufferInfo){ .buffer = load->results.handle, .range = VK_WHOLE_SIZE },
	};
	vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

static void record_groups(const struct kit_load *load, VkCommandBuffer commands, uint32_t groups)
{
	static const VkMemoryBarrier after_earlier_writes = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
	};
	uint32_t rows = groups / ROW_GROUPS_MAX + 1;

	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1,
	                     &after_earlier_writes, 0, NULL, 0, NULL);
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->pipeline);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->layout, 0, 1, &load->set, 0, NULL);
	vkCmdDispatch(commands, groups / rows, rows, 1);
}

/* Returns the shortest of a few runs, since the first may compile and any may be disturbed. */
static int64_t time_groups_ns(struct kit_gpu *gpu, VkCommandBuffer commands, uint32_t groups)
{
	int64_t best_ns = INT64_MAX;

	for (int i = 0; i < MEASUREMENTS && best_ns >= MEASURED_NS; i++) {
		kit_commands_begin(commands);
		record_groups(&gpu->load, commands, groups);
		int64_t took_ns = kit_submit_and_wait(gpu, commands);
		best_ns = MIN(best_ns, took_ns);
	}
	return best_ns;
}

static double measure_group_ns(struct kit_gpu *gpu)
{
	VkCommandBuffer commands;
	VkCommandPool pool = kit_pool_create(gpu, &commands, 1);
	uint32_t groups = 32;
	int64_t took_ns;

	/* Under Mesa's drm-shim nothing runs, so no amount of work takes any time. */
	while ((took_ns = time_groups_ns(gpu, commands, groups)) < MEASURED_NS && groups < MEASURED_GROUPS_MAX)
		groups *= 2;
	vkDestroyCommandPool(gpu->device, pool, NULL);
	return (double)took_ns / groups;
}

void kit_load_init(struct kit_gpu *gpu)
{
	VkShaderModule shader = kit_shader_create(gpu, load_comp, sizeof(load_comp));

	gpu->load.results = kit_buffer_create(gpu, sizeof(uint32_t));
	create_layouts(gpu);
	create_set(gpu);
	gpu->load.pipeline = kit_compute_pipeline_create(gpu, shader, 0);
	vkDestroyShaderModule(gpu->device, shader, NULL);
	gpu->load.group_ns = measure_group_ns(gpu);
}

void kit_load_finish(struct kit_gpu *gpu)
{
	vkDestroyPipeline(gpu->device, gpu->load.pipeline, NULL);
	vkDestroyPipelineLayout(gpu->device, gpu->load.layout, NULL);
	vkDestroyDescriptorPool(gpu->device, gpu->load.pool, NULL);
	vkDestroyDescriptorSetLayout(gpu->device, gpu->load.set_layout, NULL);
	kit_buffer_destroy(gpu, gpu->load.results);
}

void kit_load_record(const struct kit_gpu *gpu, VkCommandBuffer commands, int64_t ns)
{
	if (ns > 0)
		record_groups(&gpu->load, commands, (uint32_t)((double)ns / gpu->load.group_ns) + 1);
}
