/* Records the commands that blend the HUD's texture into a swapchain image with a compute shader. */
#pragma once

#include "layer/hud/pipeline.h"

struct hud_blend {
	const struct device_dispatch *vk;
	const struct hud_pipeline *pipeline;
	VkCommandBuffer commands;
	VkImage image;
	VkBuffer copy; /* Of the image under the HUD, for HUD_BY_COPY. */
	VkRect2D area;
	float white;
};

/* The pipeline and the descriptors are bound already. */
void hud_blend_record(const struct hud_blend *blend);
