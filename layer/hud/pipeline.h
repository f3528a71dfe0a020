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
	VkResult result; /* Of building it. If that failed, the rest is not to be used. */
	_Atomic bool has_drawn;
	VkSampler sampler;
	VkDescriptorSetLayout set_layout; /* The picture, then what a compute shader blends into. */
	VkPipelineLayout layout;
	VkRenderPass pass; /* Of a quad. */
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

/* Any thread. Whether there is a shader for storage images of that format. */
bool hud_pipeline_can_store(VkFormat format);

/* The session's thread. Builds it at first use; the device keeps it. NULL if out of memory. */
struct hud_pipeline *hud_pipeline_for(struct device *device, const struct hud_recipe *recipe);
void hud_pipelines_destroy(struct device *device);
