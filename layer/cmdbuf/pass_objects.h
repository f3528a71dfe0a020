/* A table of the game's render targets, views, framebuffers and render passes, from which passes are named. Any thread
 * may use it, with no lock. Its size is fixed, and an object that finds no room stays unknown. */
#pragma once

#include "core/input/gpu_step.h"
#include "layer/objects.h"

#define PASS_SUBPASSES_MAX 8

struct attachments {
	uint16_t formats[4]; /* The formats of the first colour attachments; 0 if unknown. */
	uint16_t depth_format;
	uint8_t colors, samples;
	bool has_depth, clears, presents;
};

struct pass_object {
	char name[ZONE_NAME_BYTES];
	uint64_t target; /* A view's image, or a framebuffer's first view. */
	uint32_t layers; /* Set only for a framebuffer. */
	/* A render pass's attachments. An image or view stores its format, samples and `presents` here. */
	struct attachments attachments;
	uint8_t views[PASS_SUBPASSES_MAX];
};

/* Call before the game creates any object. Until then, the other functions do nothing. */
void pass_objects_enable(void);

/* Returns NULL if the object is unknown. */
struct pass_object *pass_object_find(const struct device *device, VkObjectType type, uint64_t handle);
void pass_object_name(const struct device *device, VkObjectType type, uint64_t handle, const char *name);
void pass_object_forget(const struct device *device, VkObjectType type, uint64_t handle);

void pass_object_add_image(const struct device *device, const VkImageCreateInfo *info, VkImage image);
void pass_object_add_swapchain_image(const struct device *device, VkImage image);
void pass_object_add_view(const struct device *device, const VkImageViewCreateInfo *info, VkImageView view);
void pass_object_add_framebuffer(const struct device *device, const VkFramebufferCreateInfo *info,
                                 VkFramebuffer framebuffer);
void pass_object_add_pass(const struct device *device, const VkRenderPassCreateInfo *info, VkRenderPass pass);
void pass_object_add_pass2(const struct device *device, const VkRenderPassCreateInfo2 *info, VkRenderPass pass);

/* A format of 0 means unknown. */
void attachments_add(struct attachments *attachments, bool is_depth, VkFormat format, uint32_t samples,
                     VkAttachmentLoadOp load);
