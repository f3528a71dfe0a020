#include "layer/hud/blend.h"

#include <string.h>

#include "layer/gpu_objects.h"

#define GROUP_SIDE 8

/* One use of the swapchain's image, and of the copy of it. */
struct use {
	VkPipelineStageFlags stage;
	VkAccessFlags access;
	VkImageLayout layout;
};

static void move_on(const struct hud_blend *blend, struct use *use, VkPipelineStageFlags stage, VkAccessFlags access,
                    VkImageLayout layout)
{
	VkMemoryBarrier memory = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = use->access,
		.dstAccessMask = access,
	};
	VkImageMemoryBarrier transition = gpu_transition(blend->image, use->layout, use->access, layout, access);

	blend->vk->CmdPipelineBarrier(blend->commands, use->stage, stage, 0, 1, &memory, 0, NULL, layout != use->layout,
	                              &transition);
	*use = (struct use){ stage, access, layout };
}

static void dispatch(const struct hud_blend *blend, struct use *use, VkImageLayout layout)
{
	const struct primaries *primaries = blend->pipeline->recipe.space->primaries;
	struct hud_blend_inputs inputs = { .area = blend->area, .white = blend->white };

	for (int row = 0; row < 3; row++) {
		memcpy(inputs.from_srgb[row], primaries->from_srgb[row], sizeof(primaries->from_srgb[row]));
		memcpy(inputs.to_srgb[row], primaries->to_srgb[row], sizeof(primaries->to_srgb[row]));
	}
	move_on(blend, use, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
	        layout);
	blend->vk->CmdPushConstants(blend->commands, blend->pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
	                            sizeof(inputs), &inputs);
	blend->vk->CmdDispatch(blend->commands, (blend->area.extent.width + GROUP_SIDE - 1) / GROUP_SIDE,
	                       (blend->area.extent.height + GROUP_SIDE - 1) / GROUP_SIDE, 1);
}

static void dispatch_on_copy(const struct hud_blend *blend, struct use *use)
{
	const VkAccessFlags copying = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
	VkBufferImageCopy region = {
		.imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
		.imageOffset = { blend->area.offset.x, blend->area.offset.y, 0 },
		.imageExtent = { blend->area.extent.width, blend->area.extent.height, 1 },
	};

	move_on(blend, use, VK_PIPELINE_STAGE_TRANSFER_BIT, copying, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
	blend->vk->CmdCopyImageToBuffer(blend->commands, blend->image, use->layout, blend->copy, 1, &region);
	dispatch(blend, use, use->layout);
	move_on(blend, use, VK_PIPELINE_STAGE_TRANSFER_BIT, copying, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
	blend->vk->CmdCopyBufferToImage(blend->commands, blend->copy, blend->image, use->layout, 1, &region);
}

void hud_blend_record(const struct hud_blend *blend)
{
	/* The game may have written the image in any way, and may present with no semaphore. */
	struct use use = { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
		               VK_IMAGE_LAYOUT_PRESENT_SRC_KHR };

	if (blend->pipeline->recipe.method == HUD_BY_STORAGE)
		dispatch(blend, &use, VK_IMAGE_LAYOUT_GENERAL);
	else
		dispatch_on_copy(blend, &use);
	move_on(blend, &use, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}
