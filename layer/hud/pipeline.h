/* The pipelines that blend the HUD's picture into a swapchain image, one for each device and recipe. */
#pragma once

#include "layer/objects.h"

struct hud_recipe {
	enum hud_method method;
	VkFormat format;
	const struct colour_space *space;
};

struct hud_pipeline {
	struct hud_pipeline *next;
	struct hud_recipe recipe;
	VkResult result; /* The result of building the pipeline. After a failure, the handles must not be used. */
	_Atomic bool has_drawn;
	VkSampler sampler;
	VkDescriptorSetLayout set_layout; /* Binding 0 is the picture, and 1 is a compute shader's target. */
	VkPipelineLayout layout;
	VkRenderPass pass; /* Only for HUD_BY_QUAD. */
	VkShaderModule shaders[2];
	VkPipeline pipeline;
};

/* The push constants of blend.comp. */
struct hud_blend_inputs {
	float from_srgb[3][4], to_srgb[3][4];
	VkRect2D area;
	float white;
};

static inline VkDescriptorType hud_target_descriptor(enum hud_method method)
{
	return method == HUD_BY_STORAGE ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/* Returns whether there is a shader for storage images of that format. Any thread. */
bool hud_pipeline_can_store(VkFormat format);

/* Session thread only. Builds the pipeline at first use, and keeps it in the device. Returns NULL if out of memory. */
struct hud_pipeline *hud_pipeline_for(struct device *device, const struct hud_recipe *recipe);
void hud_pipelines_destroy(struct device *device);
