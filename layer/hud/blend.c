#include "layer/hud/blend.h"

#include <string.h>

#include "layer/gpu_objects.h"

#define GROUP_SIDE 8

/* The latest access to the swapchain image, or to the copy of it. */
struct image_state {
	VkPipelineStageFlags stage;
	VkAccessFlags access;
	VkImageLayout layout;
};

static void record_barrier(const struct hud_blend *blend, struct image_state *state, VkPipelineStageFlags stage,
                           VkAccessFlags access, VkImageLayout layout)
{
	VkMemoryBarrier memory = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = state->access,
		.dstAccessMask = access,
	};
	VkImageMemoryBarrier transition = gpu_transition(blend->image, state->layout, state->access, layout, access);

	blend->vk->CmdPipelineBarrier(blend->commands, state->stage, stage, 0, 1, &memory, 0, NULL, layout != state->layout,
	                              &transition);
	*state = (struct image_state){ stage, access, layout };
}

static void dispatch(const struct hud_blend *blend, struct image_state *state, VkImageLayout layout)
{
	const struct primaries *primaries = blend->pipeline->recipe.space->primaries;
	struct hud_blend_inputs inputs = { .area = blend->area, .white = blend->white };

	for (int row = 0; row < 3; row++) {
		memcpy(inputs.from_srgb[row], primaries->from_srgb[row], sizeof(primaries->from_srgb[row]));
		memcpy(inputs.to_srgb[row], primaries->to_srgb[row], sizeof(primaries->to_srgb[row]));
	}
	record_barrier(blend, state, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
	               VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT, layout);
	blend->vk->CmdPushConstants(blend->commands, blend->pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
	                            sizeof(inputs), &inputs);
	blend->vk->CmdDispatch(blend->commands, (blend->area.extent.width + GROUP_SIDE - 1) / GROUP_SIDE,
	                       (blend->area.extent.height + GROUP_SIDE - 1) / GROUP_SIDE, 1);
}

static void dispatch_on_copy(const struct hud_blend *blend, struct image_state *state)
{
	const VkAccessFlags copying = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
	VkBufferImageCopy region = {
		.imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
		.imageOffset = { blend->area.offset.x, blend->area.offset.y, 0 },
		.imageExtent = { blend->area.extent.width, blend->area.extent.height, 1 },
	};

	record_barrier(blend, state, VK_PIPELINE_STAGE_TRANSFER_BIT, copying, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
	blend->vk->CmdCopyImageToBuffer(blend->commands, blend->image, state->layout, blend->copy, 1, &region);
	dispatch(blend, state, state->layout);
	record_barrier(blend, state, VK_PIPELINE_STAGE_TRANSFER_BIT, copying, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
	blend->vk->CmdCopyBufferToImage(blend->commands, blend->copy, blend->image, state->layout, 1, &region);
}

void hud_blend_record(const struct hud_blend *blend)
{
	/* The game may have written the image in any way, and may present with no semaphore. */
	struct image_state state = { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
		                         VK_IMAGE_LAYOUT_PRESENT_SRC_KHR };

	if (blend->pipeline->recipe.method == HUD_BY_STORAGE)
		dispatch(blend, &state, VK_IMAGE_LAYOUT_GENERAL);
	else
		dispatch_on_copy(blend, &state);
	record_barrier(blend, &state, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}
