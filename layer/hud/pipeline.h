/* The pipeline that blends the HUD's picture into a swapchain image, one for each device and format. */
#pragma once

#include "layer/objects.h"

struct hud_pipeline {
	struct hud_pipeline *next;
	VkFormat format;
	VkResult result; /* Of building it. If that failed, the rest is not to be used. */
	_Atomic bool has_drawn;
	VkSampler sampler;
	VkDescriptorSetLayout set_layout;
	VkPipelineLayout layout;
	VkRenderPass pass;
	VkShaderModule shaders[2];
	VkPipeline pipeline;
};

/* The painter, holding devices_lock. Builds it at first use; the device keeps it. NULL if out of memory. */
struct hud_pipeline *hud_pipeline_for(struct device *device, VkFormat format);
void hud_pipelines_destroy(struct device *device);
