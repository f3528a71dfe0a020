/* The target, its passes, and the buffers. */
#include <stdlib.h>

#include "tests/game/passes/passes.h"

#define INSTANCE_FUNCTION(gpu, name) ((PFN_##name)vkGetInstanceProcAddr((gpu)->instance, #name))

static void give_name(const struct kit_gpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
	VkDebugUtilsObjectNameInfoEXT info = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
		.objectType = type,
		.objectHandle = handle,
		.pObjectName = name,
	};

	CHECK(INSTANCE_FUNCTION(gpu, vkSetDebugUtilsObjectNameEXT)(gpu->device, &info));
}

static VkDeviceMemory allocate(const struct kit_gpu *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted)
{
	VkPhysicalDeviceMemoryProperties types;
	VkMemoryAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size };
	VkDeviceMemory memory;

	vkGetPhysicalDeviceMemoryProperties(gpu->physical, &types);
	for (uint32_t i = 0; i < types.memoryTypeCount; i++) {
		if ((needs.memoryTypeBits >> i & 1) && (types.memoryTypes[i].propertyFlags & wanted) == wanted) {
			info.memoryTypeIndex = i;
			CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
			return memory;
		}
	}
	kit_exit(KIT_EXIT_UNSUPPORTED, "the device has no suitable memory");
}

static struct kit_buffer create_buffer(const struct kit_gpu *gpu, VkBufferUsageFlags usage, VkMemoryPropertyFlags kind)
{
	VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = 2 * sizeof(struct source),
		.usage = usage,
	};
	struct kit_buffer buffer;
	VkMemoryRequirements needs;

	CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
	vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
	buffer.memory = allocate(gpu, needs, kind);
	CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
	return buffer;
}

static void create_buffers(struct stage *stage)
{
	const struct kit_gpu *gpu = stage->gpu;
	void *mapped;

	stage->sink = create_buffer(gpu, VK_BUFFER_USAGE_TRANSFER_DST_BIT, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
	stage->source = create_buffer(gpu,
	                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
	                                  VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
	                              VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
	CHECK(vkMapMemory(gpu->device, stage->source.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
	*(struct source *)mapped = (struct source){
		.indices = { 0, 1, 2, 3, 4, 5 },
		.draw = { .vertexCount = 3, .instanceCount = 1 },
		.dispatch = { 1, 1, 1 },
	};
}

/* The image stays in the general layout, so that any pass or transfer may follow any other. */
static void create_image(struct stage *stage)
{
	static const VkImageCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
		.imageType = VK_IMAGE_TYPE_2D,
		.format = TARGET_FORMAT,
		.extent = { TARGET_SIDE, TARGET_SIDE, 1 },
		.mipLevels = 1,
		.arrayLayers = VIEW_COUNT,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
	};
	struct kit_gpu *gpu = stage->gpu;
	VkMemoryRequirements needs;
	VkCommandBuffer commands;

	CHECK(vkCreateImage(gpu->device, &info, NULL, &stage->image));
	vkGetImageMemoryRequirements(gpu->device, stage->image, &needs);
	stage->image_memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
	CHECK(vkBindImageMemory(gpu->device, stage->image, stage->image_memory, 0));

	VkImageMemoryBarrier to_general = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
		.newLayout = VK_IMAGE_LAYOUT_GENERAL,
		.image = stage->image,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VIEW_COUNT },
	};
	VkCommandPool pool = kit_pool_create(gpu, &commands, 1);
	kit_commands_begin(commands);
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
	                     NULL, 1, &to_general);
	kit_submit_and_wait(gpu, commands);
	vkDestroyCommandPool(gpu->device, pool, NULL);
}

static void create_view(struct stage *stage, enum view_id id)
{
	VkImageViewCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
		.image = stage->image,
		.viewType = id == VIEW_LAYERED ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
		.format = TARGET_FORMAT,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, id == VIEW_LAYERED ? VIEW_COUNT : 1 },
	};

	CHECK(vkCreateImageView(stage->gpu->device, &info, NULL, &stage->views[id]));
}

static void create_pass(struct stage *stage, enum pass_id id)
{
	static const uint32_t view_mask = (1 << VIEW_COUNT) - 1;
	static const VkRenderPassMultiviewCreateInfo multiview = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
		.subpassCount = 1,
		.pViewMasks = &view_mask,
	};
	static const VkAttachmentDescription attachment = {
		.format = TARGET_FORMAT,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
		.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
		.stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
		.initialLayout = VK_IMAGE_LAYOUT_GENERAL,
		.finalLayout = VK_IMAGE_LAYOUT_GENERAL,
	};
	static const VkAttachmentReference target = { .layout = VK_IMAGE_LAYOUT_GENERAL };
	const VkSubpassDescription subpass = { .colorAttachmentCount = 1, .pColorAttachments = &target };
	const VkSubpassDescription subpasses[] = { subpass, subpass, subpass };
	VkSubpassDependency dependencies[COUNT_OF(subpasses) - 1];

	for (uint32_t i = 0; i < COUNT_OF(dependencies); i++) {
		dependencies[i] = (VkSubpassDependency){
			.srcSubpass = i,
			.dstSubpass = i + 1,
			.srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
			.dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
			.srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
			.dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
		};
	}
	VkRenderPassCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
		.pNext = id == PASS_MULTIVIEW ? &multiview : NULL,
		.attachmentCount = 1,
		.pAttachments = &attachment,
		.subpassCount = id == PASS_SUBPASSES ? COUNT_OF(subpasses) : 1,
		.pSubpasses = subpasses,
		.dependencyCount = id == PASS_SUBPASSES ? COUNT_OF(dependencies) : 0,
		.pDependencies = dependencies,
	};
	CHECK(vkCreateRenderPass(stage->gpu->device, &info, NULL, &stage->passes[id]));

	VkFramebufferCreateInfo framebuffer = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
		.renderPass = stage->passes[id],
		.attachmentCount = 1,
		.pAttachments = &stage->views[id == PASS_MULTIVIEW ? VIEW_LAYERED : VIEW_PLAIN],
		.width = TARGET_SIDE,
		.height = TARGET_SIDE,
		.layers = 1,
	};
	CHECK(vkCreateFramebuffer(stage->gpu->device, &framebuffer, NULL, &stage->framebuffers[id]));
}

void stage_init(struct stage *stage, struct kit_gpu *gpu)
{
	*stage = (struct stage){
		.gpu = gpu,
		.begin_label = INSTANCE_FUNCTION(gpu, vkCmdBeginDebugUtilsLabelEXT),
		.end_label = INSTANCE_FUNCTION(gpu, vkCmdEndDebugUtilsLabelEXT),
		.begin_queue_label = INSTANCE_FUNCTION(gpu, vkQueueBeginDebugUtilsLabelEXT),
		.end_queue_label = INSTANCE_FUNCTION(gpu, vkQueueEndDebugUtilsLabelEXT),
	};
	create_buffers(stage);
	create_image(stage);
	for (int id = 0; id < VIEW_ID_COUNT; id++)
		create_view(stage, id);
	for (int id = 0; id < PASS_COUNT; id++)
		create_pass(stage, id);
	pipelines_init(stage);

	give_name(gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)stage->passes[PASS_NAMED], "shadow map");
	give_name(gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)stage->passes[PASS_SUBPASSES], "deferred");
	give_name(gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)stage->passes[PASS_MULTIVIEW], "stereo");
	give_name(gpu, VK_OBJECT_TYPE_FRAMEBUFFER, (uint64_t)stage->framebuffers[PASS_FRAMEBUFFER], "mirror");
	give_name(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)stage->views[VIEW_NAMED], "tone map");
	give_name(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)stage->views[VIEW_LAYERED], "eyes");
}

void stage_finish(struct stage *stage)
{
	VkDevice device = stage->gpu->device;

	pipelines_finish(stage);
	for (int id = 0; id < PASS_COUNT; id++) {
		vkDestroyFramebuffer(device, stage->framebuffers[id], NULL);
		vkDestroyRenderPass(device, stage->passes[id], NULL);
	}
	for (int id = 0; id < VIEW_ID_COUNT; id++)
		vkDestroyImageView(device, stage->views[id], NULL);
	vkDestroyImage(device, stage->image, NULL);
	vkFreeMemory(device, stage->image_memory, NULL);
	kit_buffer_destroy(stage->gpu, stage->source);
	kit_buffer_destroy(stage->gpu, stage->sink);
}
