/* The same shaders, for each kind of pass. */
#include "tests/game/passes/passes.h"

#include "noise_frag.h"
#include "triangles_vert.h"

/* Blended, so that no driver can leave out a draw that a later one covers. */
static VkGraphicsPipelineCreateInfo fixed_state(void)
{
	static const VkPipelineVertexInputStateCreateInfo vertices = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
	};
	static const VkPipelineInputAssemblyStateCreateInfo assembly = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
	};
	static const VkViewport wide = { .width = 4 * TARGET_SIDE, .height = 4 * TARGET_SIDE };
	static const VkRect2D target = { .extent = { TARGET_SIDE, TARGET_SIDE } };
	static const VkPipelineViewportStateCreateInfo viewport = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
		.viewportCount = 1,
		.pViewports = &wide,
		.scissorCount = 1,
		.pScissors = &target,
	};
	static const VkPipelineRasterizationStateCreateInfo rasterization = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
		.lineWidth = 1,
	};
	static const VkPipelineMultisampleStateCreateInfo samples = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
	};
	static const VkPipelineColorBlendAttachmentState add = {
		.blendEnable = VK_TRUE,
		.srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
		.dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
		.colorWriteMask = 0xf,
	};
	static const VkPipelineColorBlendStateCreateInfo blending = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
		.attachmentCount = 1,
		.pAttachments = &add,
	};

	return (VkGraphicsPipelineCreateInfo){
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
		.pVertexInputState = &vertices,
		.pInputAssemblyState = &assembly,
		.pViewportState = &viewport,
		.pRasterizationState = &rasterization,
		.pMultisampleState = &samples,
		.pColorBlendState = &blending,
	};
}

static void create_pipeline(struct stage *stage, enum pipeline_id id, VkShaderModule vertex, VkShaderModule fragment)
{
	static const VkFormat format = TARGET_FORMAT;
	const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
	const VkPipelineShaderStageCreateInfo shaders[] = {
		{ .sType = type, .stage = VK_SHADER_STAGE_VERTEX_BIT, .module = vertex, .pName = "main" },
		{ .sType = type, .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = fragment, .pName = "main" },
	};
	const VkPipelineRenderingCreateInfo rendering = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
		.viewMask = id == PIPELINE_DYNAMIC_MULTIVIEW ? (1 << VIEW_COUNT) - 1 : 0,
		.colorAttachmentCount = 1,
		.pColorAttachmentFormats = &format,
	};
	VkGraphicsPipelineCreateInfo info = fixed_state();

	info.stageCount = COUNT_OF(shaders);
	info.pStages = shaders;
	info.layout = stage->layout;
	if (id == PIPELINE_CLASSIC) {
		info.renderPass = stage->passes[PASS_PLAIN];
	} else if (id <= PIPELINE_SUBPASS_2) {
		info.renderPass = stage->passes[PASS_SUBPASSES];
		info.subpass = id - PIPELINE_SUBPASS_0;
	} else if (id == PIPELINE_CLASSIC_MULTIVIEW) {
		info.renderPass = stage->passes[PASS_MULTIVIEW];
	} else {
		info.pNext = &rendering;
	}
	CHECK(vkCreateGraphicsPipelines(stage->gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &stage->pipelines[id]));
}

void pipelines_init(struct stage *stage)
{
	static const VkPipelineLayoutCreateInfo empty = { .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO };
	VkDevice device = stage->gpu->device;
	VkShaderModule vertex = kit_shader_create(stage->gpu, triangles_vert, sizeof(triangles_vert));
	VkShaderModule fragment = kit_shader_create(stage->gpu, noise_frag, sizeof(noise_frag));

	CHECK(vkCreatePipelineLayout(device, &empty, NULL, &stage->layout));
	for (int id = 0; id < PIPELINE_COUNT; id++)
		create_pipeline(stage, id, vertex, fragment);
	vkDestroyShaderModule(device, fragment, NULL);
	vkDestroyShaderModule(device, vertex, NULL);
}

void pipelines_finish(struct stage *stage)
{
	for (int id = 0; id < PIPELINE_COUNT; id++)
		vkDestroyPipeline(stage->gpu->device, stage->pipelines[id], NULL);
	vkDestroyPipelineLayout(stage->gpu->device, stage->layout, NULL);
}
