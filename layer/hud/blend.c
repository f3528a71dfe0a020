#include "layer/hud/blend.h"

#include <string.h>

#define GROUP_SIDE 8

/* One use of the swapchain's image, and of the sheet's copy of it. */
struct use {
	VkPipelineStageFlags stage;
	VkAccessFlags access;
	VkImageLayout layout;
};

struct recorder {
	const struct device_dispatch *vk;
	VkCommandBuffer commands;
	VkImage image;
	struct use use;
};

static void move_on(struct recorder *recorder, VkPipelineStageFlags stage, VkAccessFlags access, VkImageLayout layout)
{
	VkMemoryBarrier memory = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = recorder->use.access,
		.dstAccessMask = access,
	};
	VkImageMemoryBarrier transition = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
		.srcAccessMask = recorder->use.access,
		.dstAccessMask = access,
		.oldLayout = recorder->use.layout,
		.newLayout = layout,
		.srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.image = recorder->image,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
	};

	recorder->vk->CmdPipelineBarrier(recorder->commands, recorder->use.stage, stage, 0, 1, &memory, 0, NULL,
	                                 layout != recorder->use.layout, &transition);
	recorder->use = (struct use){ stage, access, layout };
}

static void dispatch(struct recorder *recorder, const struct hud_texture *texture, const struct hud_pipeline *pipeline,
                     VkImageLayout layout)
{
	const struct primaries *primaries = pipeline->recipe.space->primaries;
	struct hud_blend_inputs inputs = { .area = texture->area, .white = texture->white };

	for (int row = 0; row < 3; row++) {
		memcpy(inputs.from_srgb[row], primaries->from_srgb[row], sizeof(primaries->from_srgb[row]));
		memcpy(inputs.to_srgb[row], primaries->to_srgb[row], sizeof(primaries->to_srgb[row]));
	}
	move_on(recorder, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
	        layout);
	recorder->vk->CmdPushConstants(recorder->commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(inputs),
	                               &inputs);
	recorder->vk->CmdDispatch(recorder->commands, (texture->area.extent.width + GROUP_SIDE - 1) / GROUP_SIDE,
	                          (texture->area.extent.height + GROUP_SIDE - 1) / GROUP_SIDE, 1);
}

static void dispatch_on_copy(struct recorder *recorder, const struct hud_texture *texture,
                             const struct hud_pipeline *pipeline)
{
	const VkAccessFlags copying = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
	VkBufferImageCopy region = {
		.imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
		.imageOffset = { texture->area.offset.x, texture->area.offset.y, 0 },
		.imageExtent = { texture->area.extent.width, texture->area.extent.height, 1 },
	};

	move_on(recorder, VK_PIPELINE_STAGE_TRANSFER_BIT, copying, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
	recorder->vk->CmdCopyImageToBuffer(recorder->commands, recorder->image, recorder->use.layout, texture->copy, 1,
	                                   &region);
	dispatch(recorder, texture, pipeline, recorder->use.layout);
	move_on(recorder, VK_PIPELINE_STAGE_TRANSFER_BIT, copying, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
	recorder->vk->CmdCopyBufferToImage(recorder->commands, texture->copy, recorder->image, recorder->use.layout, 1,
	                                   &region);
}

void hud_blend_record(const struct hud_texture *texture, const struct hud_target *target, uint32_t image)
{
	/* The game may have written the image in any way, and may present with no semaphore. */
	struct recorder recorder = {
		.vk = &target->device->vk,
		.commands = texture->draws[image],
		.image = target->swapchain->images[image],
		.use = { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR },
	};

	if (target->pipeline->recipe.method == HUD_BY_STORAGE)
		dispatch(&recorder, texture, target->pipeline, VK_IMAGE_LAYOUT_GENERAL);
	else
		dispatch_on_copy(&recorder, texture, target->pipeline);
	move_on(&recorder, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}
