/* The game's own queries, in each place where a layer's queries could get in their way. Their results go into the
 * log. */
#include <inttypes.h>

#include "tests/game/passes/passes.h"

#define STATISTICS \
	(VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT | \
	 VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT | \
	 VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT | \
	 VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT | VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT | \
	 VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT | \
	 VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT)
#define STATISTIC_COUNT (FIGURE_COUNT - VERTICES)

enum place {
	ROUND_A_PASS,
	INSIDE_A_PASS,
	ROUND_LABELS,
	PLACE_COUNT,
};

static VkQueryPool timestamps, occlusion, statistics;

static VkQueryPool create_pool(const struct stage *stage, VkQueryType type, uint32_t count)
{
	VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.queryType = type,
		.queryCount = count,
		.pipelineStatistics = STATISTICS,
	};
	VkQueryPool pool;

	CHECK(vkCreateQueryPool(stage->gpu->device, &info, NULL, &pool));
	return pool;
}

static void begin_queries(const struct tape *tape, enum place place)
{
	vkCmdWriteTimestamp(tape->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 2 * place);
	vkCmdBeginQuery(tape->commands, occlusion, place, VK_QUERY_CONTROL_PRECISE_BIT);
	vkCmdBeginQuery(tape->commands, statistics, place, 0);
}

static void end_queries(const struct tape *tape, enum place place)
{
	vkCmdEndQuery(tape->commands, statistics, place);
	vkCmdEndQuery(tape->commands, occlusion, place);
	vkCmdWriteTimestamp(tape->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 2 * place + 1);
}

static void record_queries(const struct stage *stage, struct tape *tape)
{
	vkCmdResetQueryPool(tape->commands, timestamps, 0, 2 * PLACE_COUNT);
	vkCmdResetQueryPool(tape->commands, occlusion, 0, PLACE_COUNT);
	vkCmdResetQueryPool(tape->commands, statistics, 0, PLACE_COUNT);
	label_begin(stage, tape, "queries");
	record_labelled_compute(stage, tape, "before", 1);

	begin_queries(tape, ROUND_A_PASS);
	record_whole_pass(stage, tape, PASS_NAMED, 2);
	end_queries(tape, ROUND_A_PASS);

	record_pass(stage, tape, PASS_FRAMEBUFFER, VK_SUBPASS_CONTENTS_INLINE);
	record_bind(stage, tape, PIPELINE_CLASSIC);
	record_draw(tape, 1, 0);
	begin_queries(tape, INSIDE_A_PASS);
	record_draw(tape, 3, 1);
	end_queries(tape, INSIDE_A_PASS);
	record_draw(tape, 1, 0);
	vkCmdEndRenderPass(tape->commands);

	record_compute(stage, tape, 1);
	begin_queries(tape, ROUND_LABELS);
	record_labelled_compute(stage, tape, "within", 2);
	label_begin(stage, tape, "astride");
	record_whole_pass(stage, tape, PASS_NAMED, 1);
	end_queries(tape, ROUND_LABELS);
	record_compute(stage, tape, 1);
	label_end(stage, tape);

	record_labelled_compute(stage, tape, "after", 3);
	label_end(stage, tape);
}

static void log_results(const struct frame *frame, const char *name, VkQueryPool pool, uint32_t count, uint32_t width)
{
	uint64_t results[PLACE_COUNT * STATISTIC_COUNT];

	CHECK(vkGetQueryPoolResults(frame->stage->gpu->device, pool, 0, count, sizeof(results), results,
	                            width * sizeof(results[0]), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
	fprintf(frame->log, "\"%s\":[", name);
	for (uint32_t i = 0; i < count * width; i++) {
		/* A raw timestamp has more digits than a reader of JSON keeps. */
		int64_t value = (int64_t)(pool == timestamps ? results[i] - results[0] : results[i]);

		fprintf(frame->log, "%s%" PRId64, i ? "," : "", value);
	}
	fputs("],", frame->log);
}

void play_queries(struct frame *frame)
{
	struct tape tape = tape_begin(frame->supply);

	if (!timestamps) {
		timestamps = create_pool(frame->stage, VK_QUERY_TYPE_TIMESTAMP, 2 * PLACE_COUNT);
		occlusion = create_pool(frame->stage, VK_QUERY_TYPE_OCCLUSION, PLACE_COUNT);
		statistics = create_pool(frame->stage, VK_QUERY_TYPE_PIPELINE_STATISTICS, PLACE_COUNT);
	}
	record_queries(frame->stage, &tape);
	tape_end_and_submit(frame, &tape);
	kit_wait_idle(frame->stage->gpu, KIT_WAIT_QUEUE_IDLE);
	log_results(frame, "timestamps", timestamps, 2 * PLACE_COUNT, 1);
	log_results(frame, "occlusion", occlusion, PLACE_COUNT, 1);
	log_results(frame, "statistics", statistics, PLACE_COUNT, STATISTIC_COUNT);
}

void finish_queries(const struct stage *stage)
{
	vkDestroyQueryPool(stage->gpu->device, timestamps, NULL);
	vkDestroyQueryPool(stage->gpu->device, occlusion, NULL);
	vkDestroyQueryPool(stage->gpu->device, statistics, NULL);
}
