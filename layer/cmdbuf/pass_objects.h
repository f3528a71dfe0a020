/* What naming a pass needs to know of the game's render targets, views, framebuffers and render passes. Fixed memory,
 * any thread, and no lock. Where the table is crowded, an object stays unknown. */
#pragma once

#include "core/input/gpu_step.h"
#include "layer/objects.h"

#define PASS_SUBPASSES_MAX 8

struct attachments {
	uint16_t formats[4]; /* The first colour attachments'; 0 if unknown. */
	uint16_t depth_format;
	uint8_t colors, samples;
	bool has_depth, clears, presents;
};

struct pass_object {
	char name[ZONE_NAME_BYTES];
	uint64_t target; /* A view's image, or a framebuffer's first view. */
	uint32_t layers; /* A framebuffer's. */
	/* A render pass's. An image or a view has its format and samples here, and whether it is a swapchain's. */
	struct attachments attachments;
	uint8_t views[PASS_SUBPASSES_MAX];
};

/* Before any object is made. Until then, all of the rest does nothing. */
void pass_objects_enable(void);

/* NULL if it is not known. */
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

/* A format of 0 is one that is not known. */
void attachments_add(struct attachments *attachments, bool is_depth, VkFormat format, uint32_t samples,
                     VkAttachmentLoadOp load);
