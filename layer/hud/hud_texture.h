/* One picture of the HUD on the GPU, with the recorded commands that upload it and draw it on each swapchain image.
 * Changed only on the session thread, while no submit that uses it is in flight. Starts zeroed. */
#pragma once

#include "layer/gpu_objects.h"
#include "layer/hud/pipeline.h"
#include "overlay/hud.h"

/* The swapchain and the objects that both textures of a queue draw with. */
struct hud_target {
	const struct device *device;
	const struct swapchain *swapchain;
	struct hud_pipeline *pipeline;
	VkCommandPool pool;
	uint32_t images; /* A bit for each image that has the view and framebuffer that the method needs. */
	VkImageView views[HUD_IMAGES_MAX];
	VkFramebuffer framebuffers[HUD_IMAGES_MAX];
};

struct hud_texture {
	VkExtent2D capacity;
	struct mapped_buffer staging;
	VkImage texture;
	VkDeviceMemory texture_memory;
	VkImageView view;
	VkBuffer copy; /* For HUD_BY_COPY: a copy of the pixels under the HUD. */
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

/* Stages the picture. Objects and commands are rebuilt only if its size, position or white has changed. `white` is the
 * HUD's white as linear light in the swapchain's colour space. */
VkResult hud_texture_fill(struct hud_texture *texture, const struct hud_target *target,
                          const struct hud_picture *picture, float white);
/* Leaves the command buffers, which are freed with the target's pool. */
void hud_texture_finish(struct hud_texture *texture, const struct device *device);
