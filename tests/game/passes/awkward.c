/* Scenes in which a timestamp or a query is easily put in a wrong place. */
#include "tests/game/passes/passes.h"

static VkCommandPool reset_pools[TURNS], brief_pools[TURNS];

static void record_labelled_draw(const struct stage *stage, struct tape *tape, const char *name, enum pipeline_id id)
{
	label_begin(stage, tape, name);
	record_bind(stage, tape, id);
	record_draw(tape, 1, 1);
	label_end(stage, tape);
}

/* The middle subpass is made of a secondary, and the label "across" is open over it. */
void play_subpasses(struct frame *frame)
{
	const struct stage *stage = frame->stage;
	struct tape tape = tape_begin(frame->supply);
	struct tape inner = tape_begin_secondary(
		frame->supply, (VkCommandBufferInheritanceInfo){ .renderPass = stage->passes[PASS_SUBPASSES], .subpass = 1 });

	label_begin(stage, &tape, "subpasses");
	record_pass(stage, &tape, PASS_SUBPASSES, VK_SUBPASS_CONTENTS_INLINE);
	record_labelled_draw(stage, &tape, "first", PIPELINE_SUBPASS_0);
	label_begin(stage, &tape, "across");
	vkCmdNextSubpass(tape.commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
	record_labelled_draw(stage, &inner, "second", PIPELINE_SUBPASS_1);
	tape_execute(&tape, &inner);
	vkCmdNextSubpass(tape.commands, VK_SUBPASS_CONTENTS_INLINE);
	label_end(stage, &tape);
	record_labelled_draw(stage, &tape, "third", PIPELINE_SUBPASS_2);
	vkCmdEndRenderPass(tape.commands);
	label_end(stage, &tape);
	tape_end_and_submit(frame, &tape);
}

static void record_part(const struct stage *stage, struct tape *tape, VkRenderingFlags flags)
{
	record_rendering(stage, tape, VIEW_NAMED, flags);
	record_labelled_draw(stage, tape, "part", PIPELINE_DYNAMIC);
	vkCmdEndRendering(tape->commands);
}

/* One pass in four parts, over four buffers, of which the second is empty and lies wholly in a gap. With
 * vkQueueSubmit2, validation 1.3.239 wrongly objects to a buffer that both resumes and suspends. */
void play_suspended(struct frame *frame)
{
	const struct stage *stage = frame->stage;
	struct tape tapes[4];

	for (size_t i = 0; i < COUNT_OF(tapes); i++)
		tapes[i] = tape_begin(frame->supply);
	label_begin(stage, &tapes[0], "suspended");
	record_part(stage, &tapes[0], VK_RENDERING_SUSPENDING_BIT);
	record_part(stage, &tapes[2], VK_RENDERING_RESUMING_BIT | VK_RENDERING_SUSPENDING_BIT);
	record_part(stage, &tapes[2], VK_RENDERING_RESUMING_BIT | VK_RENDERING_SUSPENDING_BIT);
	record_part(stage, &tapes[3], VK_RENDERING_RESUMING_BIT);
	record_labelled_compute(stage, &tapes[3], "afterwards", 1);
	label_end(stage, &tapes[3]);
	for (size_t i = 0; i < COUNT_OF(tapes); i++)
		tape_end(&tapes[i]);
	tape_submit(frame, tapes, COUNT_OF(tapes));
}

void play_multiview(struct frame *frame)
{
	const struct stage *stage = frame->stage;
	struct tape tape = tape_begin(frame->supply);

	label_begin(stage, &tape, "multiview");
	record_pass(stage, &tape, PASS_MULTIVIEW, VK_SUBPASS_CONTENTS_INLINE);
	record_labelled_draw(stage, &tape, "near", PIPELINE_CLASSIC_MULTIVIEW);
	record_labelled_draw(stage, &tape, "far", PIPELINE_CLASSIC_MULTIVIEW);
	vkCmdEndRenderPass(tape.commands);
	record_rendering(stage, &tape, VIEW_LAYERED, 0);
	record_labelled_draw(stage, &tape, "near", PIPELINE_DYNAMIC_MULTIVIEW);
	record_labelled_draw(stage, &tape, "far", PIPELINE_DYNAMIC_MULTIVIEW);
	vkCmdEndRendering(tape.commands);
	label_end(stage, &tape);
	tape_end_and_submit(frame, &tape);
}

static void record_many(const struct frame *frame, struct tape *tapes, size_t count, const char *name)
{
	const struct supply *supply = frame->supply;

	for (struct tape *tape = tapes; frame->number == 1 && tape < tapes + count; tape++) {
		*tape = tape_begin_on(buffer_allocate(supply->device, supply->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), 0);
		record_labelled_compute(frame->stage, tape, name, 1);
		tape_end(tape);
	}
}

void play_crowd(struct frame *frame)
{
	static struct tape tapes[TURNS * CROWD];

	record_many(frame, tapes, COUNT_OF(tapes), "crowd");
	tape_submit(frame, &tapes[(size_t)(frame->number % TURNS) * CROWD], CROWD);
}

void play_swarm(struct frame *frame)
{
	static struct tape tapes[CROWD];
	VkSubmitInfo batches[CROWD];

	record_many(frame, tapes, CROWD, "swarm");
	if (frame->number % 10)
		return;
	for (int i = 0; i < CROWD; i++) {
		batches[i] = (VkSubmitInfo){
			.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
			.commandBufferCount = 1,
			.pCommandBuffers = &tapes[i].commands,
		};
		ledger_add(&frame->ledger, &tapes[i].ledger);
	}
	frame->ledger.of[SUBMITS]++;
	CHECK(vkQueueSubmit(frame->stage->gpu->queue, CROWD, batches, VK_NULL_HANDLE));
}

static struct tape record_churn(const struct stage *stage, VkCommandBuffer commands, const char *name)
{
	struct tape tape = tape_begin_on(commands, 0);

	label_begin(stage, &tape, "churn");
	record_labelled_compute(stage, &tape, name, 1);
	label_end(stage, &tape);
	tape_end(&tape);
	return tape;
}

/* Discards a buffer's contents in each way that Vulkan has. Commands that are recorded as "abandoned" never run. */
void play_churn(struct frame *frame)
{
	static VkCommandBuffer freed[TURNS], kept[TURNS];
	const struct stage *stage = frame->stage;
	const struct supply *supply = frame->supply;
	const unsigned turn = frame->number % TURNS;
	VkCommandBuffer brief;

	vkFreeCommandBuffers(supply->device, supply->pool, 1, &freed[turn]);
	freed[turn] = buffer_allocate(supply->device, supply->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	record_churn(stage, freed[turn], "abandoned");
	CHECK(vkResetCommandBuffer(freed[turn], 0));

	if (!reset_pools[turn])
		reset_pools[turn] = kit_pool_create(stage->gpu, &kept[turn], 1);
	CHECK(vkResetCommandPool(supply->device, reset_pools[turn], 0));

	vkDestroyCommandPool(supply->device, brief_pools[turn], NULL);
	brief_pools[turn] = kit_pool_create(stage->gpu, &brief, 1);
	record_churn(stage, brief, "abandoned");

	struct tape tapes[] = {
		record_churn(stage, freed[turn], "freed"),
		record_churn(stage, kept[turn], "pool reset"),
		record_churn(stage, brief, "pool destroyed"),
	};
	tape_submit(frame, tapes, COUNT_OF(tapes));
}

void finish_churn(const struct stage *stage)
{
	for (int turn = 0; turn < TURNS; turn++) {
		vkDestroyCommandPool(stage->gpu->device, reset_pools[turn], NULL);
		vkDestroyCommandPool(stage->gpu->device, brief_pools[turn], NULL);
	}
}
