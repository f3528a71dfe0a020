/* Records the commands that blend the HUD's texture into a swapchain image with a compute shader. */
#pragma once

#include "layer/hud/pipeline.h"

struct hud_blend {
	const struct device_dispatch *vk;
	const struct hud_pipeline *pipeline;
	VkCommandBuffer commands;
	VkImage image;
	VkBuffer copy; /* For HUD_BY_COPY: a copy of the pixels under the HUD. */
	VkRect2D area;
	float white;
};

/* The caller must have bound the pipeline and the descriptors. */
void hud_blend_record(const struct hud_blend *blend);
