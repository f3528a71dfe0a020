/* One picture of the HUD on the GPU, with the recorded commands that upload it and draw it on each swapchain image.
 * The painter's, while no submit that uses it is in flight. Starts zeroed. */
#pragma once

#include "layer/gpu_objects.h"
#include "layer/hud/pipeline.h"
#include "overlay/hud.h"

/* What the sheets of one swapchain draw with, and on. */
struct hud_target {
	const struct device *device;
	struct hud_pipeline *pipeline;
	VkCommandPool pool;
	uint32_t images; /* A bit for each one that has a framebuffer. */
	VkFramebuffer framebuffers[HUD_IMAGES_MAX];
};

struct hud_sheet {
	VkExtent2D capacity;
	struct mapped_buffer staging;
	VkImage texture;
	VkDeviceMemory texture_memory;
	VkImageView view;
	VkDescriptorPool descriptor_pool;
	VkDescriptorSet descriptors;
	/* What the commands were recorded for. */
	VkRect2D area;
	uint32_t images;
	VkCommandBuffer upload;
	VkCommandBuffer draws[HUD_IMAGES_MAX];
};

/* Makes or records anew only what the picture's size and place call for. */
VkResult hud_sheet_fill(struct hud_sheet *sheet, const struct hud_target *target, const struct hud_picture *picture);
/* The command buffers go with the target's pool. */
void hud_sheet_finish(struct hud_sheet *sheet, const struct device *device);
