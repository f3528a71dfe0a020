/* One picture of the HUD on the GPU, with the recorded commands that upload it and draw it on each swapchain image.
 * The session thread's, while no submit that uses it is in flight. Starts zeroed. */
#pragma once

#include "layer/gpu_objects.h"
#include "layer/hud/pipeline.h"
#include "overlay/hud.h"

/* What the textures of one swapchain draw with, and on. */
struct hud_target {
	const struct device *device;
	const struct swapchain *swapchain;
	struct hud_pipeline *pipeline;
	VkCommandPool pool;
	uint32_t images; /* A bit for each one that is ready, with what the method needs of the following. */
	VkImageView views[HUD_IMAGES_MAX];
	VkFramebuffer framebuffers[HUD_IMAGES_MAX];
};

struct hud_texture {
	VkExtent2D capacity;
	struct mapped_buffer staging;
	VkImage texture;
	VkDeviceMemory texture_memory;
	VkImageView view;
	VkBuffer copy; /* Of the image under the HUD, for HUD_BY_COPY. */
	VkDeviceMemory copy_memory;
	VkDescriptorPool descriptor_pool;
	VkDescriptorSet descriptors[HUD_IMAGES_MAX];
	/* What the commands were recorded for. */
	VkRect2D area;
	float white;
	uint32_t images;
	VkCommandBuffer upload;
	VkCommandBuffer draws[HUD_IMAGES_MAX];
};

/* Makes or records anew only what the picture's size and place call for. `white` is in the light of the
 * swapchain's colour space. */
VkResult hud_texture_fill(struct hud_texture *texture, const struct hud_target *target,
                          const struct hud_picture *picture, float white);
/* The command buffers go with the target's pool. */
void hud_texture_finish(struct hud_texture *texture, const struct device *device);
