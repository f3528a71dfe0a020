#include "layer/hud/sheet.h"

#include <string.h>

#include "base/macros.h"
#include "layer/hud/encode.h"

/* Textures are a little larger than needed, so that a line of text that grows does not need a new one. */
#define CAPACITY_STEP 32

static const VkImageSubresourceRange whole_texture = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };

static bool blends_linearly(VkFormat format)
{
	return strstr(format_name(format), "_SRGB") != NULL;
}

void hud_sheet_finish(struct hud_sheet *sheet, const struct device *device)
{
	device->vk.DestroyDescriptorPool(device->handle, sheet->descriptor_pool, NULL);
	device->vk.DestroyImageView(device->handle, sheet->view, NULL);
	device->vk.DestroyImage(device->handle, sheet->texture, NULL);
	device->vk.FreeMemory(device->handle, sheet->texture_memory, NULL);
	mapped_buffer_finish(device, &sheet->staging);
	memset(sheet, 0, offsetof(struct hud_sheet, upload));
}

static VkResult create_texture(struct hud_sheet *sheet, const struct hud_target *target)
{
	const struct device *device = target->device;
	VkImageCreateInfo image = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
		.imageType = VK_IMAGE_TYPE_2D,
		.format = blends_linearly(target->pipeline->format) ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM,
		.extent = { sheet->capacity.width, sheet->capacity.height, 1 },
		.mipLevels = 1,
		.arrayLayers = 1,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
	};
	VkImageViewCreateInfo view = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
		.viewType = VK_IMAGE_VIEW_TYPE_2D,
		.format = image.format,
		.subresourceRange = whole_texture,
	};
	VkMemoryRequirements needs;

	TRY(device->vk.CreateImage(device->handle, &image, NULL, &sheet->texture));
	device->vk.GetImageMemoryRequirements(device->handle, sheet->texture, &needs);
	TRY(gpu_allocate(device, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &sheet->texture_memory));
	TRY(device->vk.BindImageMemory(device->handle, sheet->texture, sheet->texture_memory, 0));
	view.image = sheet->texture;
	return device->vk.CreateImageView(device->handle, &view, NULL, &sheet->view);
}

static VkResult create_descriptors(struct hud_sheet *sheet, const struct hud_target *target)
{
	const struct device *device = target->device;
	VkDescriptorPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
		.maxSets = 1,
		.poolSizeCount = 1,
		.pPoolSizes = &(VkDescriptorPoolSize){ VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1 },
	};
	VkDescriptorSetAllocateInfo set = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
		.descriptorSetCount = 1,
		.pSetLayouts = &target->pipeline->set_layout,
	};
	VkDescriptorImageInfo image = { target->pipeline->sampler, sheet->view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL };
	VkWriteDescriptorSet write = {
		.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
		.descriptorCount = 1,
		.descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
		.pImageInfo = &image,
	};

	TRY(device->vk.CreateDescriptorPool(device->handle, &pool, NULL, &sheet->descriptor_pool));
	set.descriptorPool = sheet->descriptor_pool;
	TRY(device->vk.AllocateDescriptorSets(device->handle, &set, &sheet->descriptors));
	write.dstSet = sheet->descriptors;
	device->vk.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
	return VK_SUCCESS;
}

static uint32_t with_room(uint32_t needed, uint32_t had)
{
	return MAX(had, (needed + CAPACITY_STEP - 1) / CAPACITY_STEP * CAPACITY_STEP);
}

static VkResult grow(struct hud_sheet *sheet, const struct hud_target *target, VkExtent2D needed)
{
	VkExtent2D capacity = { with_room(needed.width, sheet->capacity.width),
		                    with_room(needed.height, sheet->capacity.height) };

	hud_sheet_finish(sheet, target->device);
	sheet->capacity = capacity;
	TRY(mapped_buffer_init(target->device, &sheet->staging, (VkDeviceSize)4 * capacity.width * capacity.height,
	                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
	TRY(create_texture(sheet, target));
	return create_descriptors(sheet, target);
}

static VkResult record_upload(struct hud_sheet *sheet, const struct hud_target *target)
{
	const struct device_dispatch *vk = &target->device->vk;
	VkImageMemoryBarrier barrier = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
		.dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
		.newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
		.srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.image = sheet->texture,
		.subresourceRange = whole_texture,
	};
	VkBufferImageCopy copy = {
		.imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
		.imageExtent = { sheet->area.extent.width, sheet->area.extent.height, 1 },
	};

	TRY(gpu_begin_commands(target->device, target->pool, &sheet->upload));
	vk->CmdPipelineBarrier(sheet->upload, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
	                       NULL, 0, NULL, 1, &barrier);
	vk->CmdCopyBufferToImage(sheet->upload, sheet->staging.buffer, sheet->texture, barrier.newLayout, 1, &copy);
	barrier.srcAccessMask = barrier.dstAccessMask;
	barrier.dstAccessMask = VK_ACCESS_SHADER_READ_BIT;
	barrier.oldLayout = barrier.newLayout;
	barrier.newLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
	vk->CmdPipelineBarrier(sheet->upload, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, 0, 0,
	                       NULL, 0, NULL, 1, &barrier);
	return vk->EndCommandBuffer(sheet->upload);
}

static VkResult record_draw(struct hud_sheet *sheet, const struct hud_target *target, uint32_t image)
{
	const struct device_dispatch *vk = &target->device->vk;
	const struct hud_pipeline *pipeline = target->pipeline;
	const VkRect2D *area = &sheet->area;
	VkRenderPassBeginInfo pass = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = pipeline->pass,
		.framebuffer = target->framebuffers[image],
		.renderArea = *area,
	};
	VkViewport viewport = { area->offset.x, area->offset.y, area->extent.width, area->extent.height, 0, 1 };
	const float used[] = { viewport.width / sheet->capacity.width, viewport.height / sheet->capacity.height };

	TRY(gpu_begin_commands(target->device, target->pool, &sheet->draws[image]));

	VkCommandBuffer commands = sheet->draws[image];

	vk->CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
	vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->pipeline);
	vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->layout, 0, 1, &sheet->descriptors, 0,
	                          NULL);
	vk->CmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(used), used);
	vk->CmdSetViewport(commands, 0, 1, &viewport);
	vk->CmdSetScissor(commands, 0, 1, area);
	vk->CmdDraw(commands, 4, 1, 0, 0);
	vk->CmdEndRenderPass(commands);
	return vk->EndCommandBuffer(commands);
}

VkResult hud_sheet_fill(struct hud_sheet *sheet, const struct hud_target *target, const struct hud_picture *picture)
{
	VkRect2D area = { { (int32_t)picture->x, (int32_t)picture->y }, { picture->width, picture->height } };
	size_t pixel_count = (size_t)picture->width * picture->height;

	if (picture->width > sheet->capacity.width || picture->height > sheet->capacity.height)
		TRY(grow(sheet, target, area.extent));
	if (memcmp(&area, &sheet->area, sizeof(area)) != 0 || sheet->images != target->images) {
		sheet->area = area;
		sheet->images = target->images;
		TRY(record_upload(sheet, target));
		for (uint32_t image = 0; image < HUD_IMAGES_MAX; image++)
			if (target->images >> image & 1)
				TRY(record_draw(sheet, target, image));
	}
	if (blends_linearly(target->pipeline->format))
		encode_for_linear_blend(sheet->staging.data, picture->pixels, pixel_count);
	else
		memcpy(sheet->staging.data, picture->pixels, 4 * pixel_count);
	return VK_SUCCESS;
}
