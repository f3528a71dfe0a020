/* What a window shows: its background and, if it has one, the caller's fragment shader. */
#include <math.h>
#include <string.h>

#include "tests/game/kit/internal.h"

#include "cover_vert.h"

static void create_pass(struct kit_window *window)
{
	static const VkAttachmentReference target = { .layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL };
	static const VkSubpassDescription subpass = { .colorAttachmentCount = 1, .pColorAttachments = &target };
	static const VkSubpassDependency after_acquire = {
		.srcSubpass = VK_SUBPASS_EXTERNAL,
		.srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
		.dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
		.dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
	};
	VkAttachmentDescription attachment = {
		.format = window->format,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
		.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
		.stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
		.finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
	};
	VkRenderPassCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
		.attachmentCount = 1,
		.pAttachments = &attachment,
		.subpassCount = 1,
		.pSubpasses = &subpass,
		.dependencyCount = 1,
		.pDependencies = &after_acquire,
	};

	CHECK(vkCreateRenderPass(window->gpu->device, &info, NULL, &window->pass));
}

static void create_layout(struct kit_window *window)
{
	static const VkPushConstantRange inputs = { VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(struct kit_scene_inputs) };
	static const VkPipelineLayoutCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
		.pushConstantRangeCount = 1,
		.pPushConstantRanges = &inputs,
	};

	CHECK(vkCreatePipelineLayout(window->gpu->device, &info, NULL, &window->scene_layout));
}

static VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, VkShaderModule shader)
{
	return (VkPipelineShaderStageCreateInfo){
		.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
		.stage = stage,
		.module = shader,
		.pName = "main",
	};
}

static void create_pipeline(struct kit_window *window)
{
	static const VkPipelineVertexInputStateCreateInfo vertices = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
	};
	static const VkPipelineInputAssemblyStateCreateInfo assembly = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
	};
	static const VkPipelineViewportStateCreateInfo viewport = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
		.viewportCount = 1,
		.scissorCount = 1,
	};
	static const VkPipelineRasterizationStateCreateInfo rasterization = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
		.lineWidth = 1,
	};
	static const VkPipelineMultisampleStateCreateInfo samples = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
	};
	static const VkPipelineColorBlendAttachmentState overwrite = { .colorWriteMask = 0xf };
	static const VkPipelineColorBlendStateCreateInfo blending = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
		.attachmentCount = 1,
		.pAttachments = &overwrite,
	};
	static const VkDynamicState states[] = { VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR };
	static const VkPipelineDynamicStateCreateInfo dynamic = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
		.dynamicStateCount = COUNT_OF(states),
		.pDynamicStates = states,
	};
	const struct kit_gpu *gpu = window->gpu;
	VkShaderModule cover = kit_shader_create(gpu, cover_vert, sizeof(cover_vert));
	VkShaderModule scene = kit_shader_create(gpu, window->options.scene, window->options.scene_bytes);
	VkPipelineShaderStageCreateInfo stages[] = {
		stage_of(VK_SHADER_STAGE_VERTEX_BIT, cover),
		stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, scene),
	};
	VkGraphicsPipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
		.stageCount = COUNT_OF(stages),
		.pStages = stages,
		.pVertexInputState = &vertices,
		.pInputAssemblyState = &assembly,
		.pViewportState = &viewport,
		.pRasterizationState = &rasterization,
		.pMultisampleState = &samples,
		.pColorBlendState = &blending,
		.pDynamicState = &dynamic,
		.layout = window->scene_layout,
		.renderPass = window->pass,
	};

	CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, SEALED(gpu, info), NULL, &window->scene));
	vkDestroyShaderModule(gpu->device, scene, NULL);
	vkDestroyShaderModule(gpu->device, cover, NULL);
}

void kit_scene_init(struct kit_window *window)
{
	create_pass(window);
	if (window->options.scene) {
		create_layout(window);
		create_pipeline(window);
	}
}

void kit_scene_finish(struct kit_window *window)
{
	vkDestroyPipeline(window->gpu->device, window->scene, NULL);
	vkDestroyPipelineLayout(window->gpu->device, window->scene_layout, NULL);
	vkDestroyRenderPass(window->gpu->device, window->pass, NULL);
}

/* An sRGB image encodes what is written to it, so it takes the linear value. */
static float background_channel(const struct kit_window *window, int shift)
{
	float shown = (float)(window->options.background >> shift & 0xff) / 255;

	if (!window->options.srgb)
		return shown;
	return shown <= 0.04045f ? shown / 12.92f : powf((shown + 0.055f) / 1.055f, 2.4f);
}

void kit_scene_record(const struct kit_window *window, VkCommandBuffer commands, float time_s)
{
	VkClearValue background = { .color.float32 = { background_channel(window, 16), background_channel(window, 8),
		                                           background_channel(window, 0), 1 } };
	VkRenderPassBeginInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = window->pass,
		.framebuffer = window->images[window->image_index].framebuffer,
		.renderArea.extent = window->extent,
		.clearValueCount = 1,
		.pClearValues = &background,
	};
	VkRenderPassAttachmentBeginInfo imageless = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
		.attachmentCount = 1,
		.pAttachments = &window->images[window->image_index].view,
	};

	if (window->options.surface) {
		memcpy(background.color.float32, window->options.surface->fill, sizeof(window->options.surface->fill));
		pass.pNext = &imageless;
	}
	vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
	if (window->scene) {
		struct kit_scene_inputs inputs = { (float)window->extent.width, (float)window->extent.height, time_s };

		vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, window->scene);
		vkCmdSetViewport(commands, 0, 1, &(VkViewport){ .width = inputs.width, .height = inputs.height });
		vkCmdSetScissor(commands, 0, 1, &pass.renderArea);
		vkCmdPushConstants(commands, window->scene_layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(inputs), &inputs);
		vkCmdDraw(commands, 3, 1, 0, 0);
	}
	vkCmdEndRenderPass(commands);
}
