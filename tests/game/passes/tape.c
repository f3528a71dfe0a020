/* Command buffers, and commands that add what they do to the ledger. */
#include <stdlib.h>

#include "tests/game/passes/passes.h"

void supply_init(struct supply *supply, const struct kit_gpu *gpu)
{
	*supply = (struct supply){ .device = gpu->device };
	supply->pool = kit_pool_create(gpu, &supply->buffers[0][VK_COMMAND_BUFFER_LEVEL_PRIMARY][0], 1);
}

void supply_finish(struct supply *supply)
{
	vkDestroyCommandPool(supply->device, supply->pool, NULL);
}

void supply_turn(struct supply *supply, unsigned frame_number)
{
	supply->turn = frame_number % TURNS;
	supply->used[0] = supply->used[1] = 0;
}

VkCommandBuffer buffer_allocate(VkDevice device, VkCommandPool pool, VkCommandBufferLevel level)
{
	VkCommandBufferAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = pool,
		.level = level,
		.commandBufferCount = 1,
	};
	VkCommandBuffer commands;

	CHECK(vkAllocateCommandBuffers(device, &info, &commands));
	return commands;
}

static VkCommandBuffer supply_take(struct supply *supply, VkCommandBufferLevel level)
{
	if (supply->used[level] == SUPPLY_MAX)
		kit_exit(EXIT_FAILURE, "the scenes need too many command buffers");

	VkCommandBuffer *commands = &supply->buffers[supply->turn][level][supply->used[level]++];
	if (!*commands)
		*commands = buffer_allocate(supply->device, supply->pool, level);
	return *commands;
}

void ledger_add(struct ledger *sum, const struct ledger *more)
{
	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		sum->of[figure] += more->of[figure];
}

struct tape tape_begin_on(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
	VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage };

	CHECK(vkBeginCommandBuffer(commands, &info));
	return (struct tape){ .commands = commands };
}

struct tape tape_begin(struct supply *supply)
{
	return tape_begin_on(supply_take(supply, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
	                     VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

struct tape tape_begin_secondary(struct supply *supply, VkCommandBufferInheritanceInfo inheritance)
{
	struct tape tape = { .commands = supply_take(supply, VK_COMMAND_BUFFER_LEVEL_SECONDARY) };
	VkCommandBufferBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = inheritance.renderPass || inheritance.pNext ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0,
		.pInheritanceInfo = &inheritance,
	};

	inheritance.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO;
	CHECK(vkBeginCommandBuffer(tape.commands, &info));
	return tape;
}

void tape_end(const struct tape *tape)
{
	CHECK(vkEndCommandBuffer(tape->commands));
}

void tape_submit(struct frame *frame, const struct tape *tapes, uint32_t count)
{
	const struct kit_gpu *gpu = frame->stage->gpu;
	VkCommandBuffer buffers[CROWD];
	VkCommandBufferSubmitInfo infos[CROWD];
	VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;

	for (uint32_t i = 0; i < count; i++) {
		buffers[i] = tapes[i].commands;
		infos[i] = (VkCommandBufferSubmitInfo){
			.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
			.commandBuffer = buffers[i],
		};
		ledger_add(&frame->ledger, &tapes[i].ledger);
	}
	VkSubmitInfo batch = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.commandBufferCount = count,
		.pCommandBuffers = buffers,
	};
	VkSubmitInfo2 batch2 = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
		.commandBufferInfoCount = count,
		.pCommandBufferInfos = infos,
	};

	frame->ledger.of[SUBMITS]++;
	for (int tries = 0; tries < 2 && result == VK_ERROR_OUT_OF_HOST_MEMORY; tries++)
		result = gpu->submit2 ? gpu->submit2(gpu->queue, 1, &batch2, VK_NULL_HANDLE)
		                      : vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE);
	CHECK(result);
}

void tape_end_and_submit(struct frame *frame, const struct tape *tape)
{
	tape_end(tape);
	tape_submit(frame, tape, 1);
}

void tape_execute(struct tape *tape, const struct tape *secondary)
{
	tape_end(secondary);
	vkCmdExecuteCommands(tape->commands, 1, &secondary->commands);
	ledger_add(&tape->ledger, &secondary->ledger);
}

void label_begin(const struct stage *stage, const struct tape *tape, const char *name)
{
	VkDebugUtilsLabelEXT label = { .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name };

	stage->begin_label(tape->commands, &label);
}

void label_end(const struct stage *stage, const struct tape *tape)
{
	stage->end_label(tape->commands);
}

void record_barrier(struct tape *tape)
{
	static const VkMemoryBarrier all = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
	};

	vkCmdPipelineBarrier(tape->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
	                     &all, 0, NULL, 0, NULL);
	tape->ledger.of[BARRIERS]++;
}

void record_pass(const struct stage *stage, struct tape *tape, enum pass_id pass, VkSubpassContents contents)
{
	static const VkClearValue black;
	VkRenderPassBeginInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
		.renderPass = stage->passes[pass],
		.framebuffer = stage->framebuffers[pass],
		.renderArea.extent = { TARGET_SIDE, TARGET_SIDE },
		.clearValueCount = 1,
		.pClearValues = &black,
	};

	record_barrier(tape);
	vkCmdBeginRenderPass(tape->commands, &info, contents);
}

void record_rendering(const struct stage *stage, struct tape *tape, enum view_id view, VkRenderingFlags flags)
{
	VkRenderingAttachmentInfo target = {
		.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
		.imageView = stage->views[view],
		.imageLayout = VK_IMAGE_LAYOUT_GENERAL,
	};
	VkRenderingInfo info = {
		.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
		.flags = flags,
		.renderArea.extent = { TARGET_SIDE, TARGET_SIDE },
		.layerCount = 1,
		.viewMask = view == VIEW_LAYERED ? (1 << VIEW_COUNT) - 1 : 0,
		.colorAttachmentCount = 1,
		.pColorAttachments = &target,
	};

	if (!(flags & VK_RENDERING_RESUMING_BIT))
		record_barrier(tape);
	vkCmdBeginRendering(tape->commands, &info);
}

void record_bind(const struct stage *stage, struct tape *tape, enum pipeline_id pipeline)
{
	vkCmdBindPipeline(tape->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, stage->pipelines[pipeline]);
	tape->ledger.of[BINDS]++;
	tape->views = pipeline == PIPELINE_CLASSIC_MULTIVIEW || pipeline == PIPELINE_DYNAMIC_MULTIVIEW ? VIEW_COUNT : 1;
}

void note_draw(struct tape *tape, uint32_t instances, uint32_t hidden)
{
	uint64_t *of = tape->ledger.of;
	uint64_t seen = instances * tape->views, triangles = seen * (1 + hidden);

	of[DRAWS]++;
	of[VERTICES] += 3 * triangles;
	of[VERTEX_INVOCATIONS] += 3 * triangles;
	of[PRIMITIVES] += triangles;
	of[CLIPPING_INVOCATIONS] += triangles;
	of[CLIPPED_PRIMITIVES] += seen;
	of[FRAGMENT_INVOCATIONS] += seen * TARGET_SIDE * TARGET_SIDE;
}

void record_draw(struct tape *tape, uint32_t instances, uint32_t hidden)
{
	vkCmdDraw(tape->commands, 3 * (1 + hidden), instances, 0, 0);
	note_draw(tape, instances, hidden);
}

void record_compute(const struct stage *stage, struct tape *tape, uint32_t groups)
{
	const struct kit_load *load = &stage->gpu->load;
	uint32_t rows = groups / UINT16_MAX + 1;

	record_barrier(tape);
	vkCmdBindPipeline(tape->commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->pipeline);
	vkCmdBindDescriptorSets(tape->commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->layout, 0, 1, &load->set, 0, NULL);
	vkCmdDispatch(tape->commands, groups / rows, rows, 1);
	tape->ledger.of[BINDS] += 2;
	tape->ledger.of[DISPATCHES]++;
	tape->ledger.of[COMPUTE_INVOCATIONS] += (uint64_t)(groups - groups % rows) * GROUP_INVOCATIONS;
}

void record_labelled_compute(const struct stage *stage, struct tape *tape, const char *name, uint32_t groups)
{
	label_begin(stage, tape, name);
	record_compute(stage, tape, groups);
	label_end(stage, tape);
}

void record_whole_pass(const struct stage *stage, struct tape *tape, enum pass_id pass, uint32_t instances)
{
	record_pass(stage, tape, pass, VK_SUBPASS_CONTENTS_INLINE);
	record_bind(stage, tape, PIPELINE_CLASSIC);
	record_draw(tape, instances, 0);
	vkCmdEndRenderPass(tape->commands);
}
