/* Hooks for the calls that compile pipelines and shaders. */
#include "layer/hooks/timed_hook.h"
#include "session/intake/intake.h"

/* A call may create only some of its objects. A deferred call's objects do not exist yet, so all are counted. */
#define COUNT_MADE(type, objects) \
	for (uint32_t i = 0; result >= 0 && i < count; i++) \
	object_counts_change(&device->counts, COUNTED_##type, result == VK_OPERATION_DEFERRED_KHR || (objects)[i])

/* `counting` is a statement that counts the objects that were created. */
#define COMPILE_HOOK(name, kind, made, size_bytes, counting, ...) \
	TIMED_HOOK(name, timing_begin(&timing, kind, function), \
	           timing.call.count = result == VK_PIPELINE_COMPILE_REQUIRED ? 0 : (made); \
	           timing.call.bytes = (size_bytes); counting, __VA_ARGS__)

/* Creation feedback is asked for in calls of up to this many pipelines. */
#define FEEDBACK_PIPELINES_MAX 16
#define FEEDBACK_STAGES_MAX 8

struct feedback {
	VkPipelineCreationFeedbackCreateInfo request;
	VkPipelineCreationFeedback pipeline, stages[FEEDBACK_STAGES_MAX];
};

/* Returns the chain with a request for feedback in front, unless the game has made its own request. */
static const void *ask_feedback(struct feedback *feedback, const void *chain, uint32_t stage_count)
{
	if (stage_count > FEEDBACK_STAGES_MAX ||
	    chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO))
		return chain;
	feedback->pipeline.flags = 0;
	feedback->request = (VkPipelineCreationFeedbackCreateInfo){
		.sType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
		.pNext = chain,
		.pPipelineCreationFeedback = &feedback->pipeline,
		.pipelineStageCreationFeedbackCount = stage_count,
		.pPipelineStageCreationFeedbacks = feedback->stages,
	};
	return &feedback->request;
}

/* `longest_ns` is the longest duration among the earlier pipelines of the call. */
static void note_pipeline(struct call *call, const void *chain, VkPipeline pipeline, uint64_t *longest_ns)
{
	const VkPipelineCreationFeedbackCreateInfo *request =
		chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
	const VkPipelineCreationFeedback *feedback = request ? request->pPipelineCreationFeedback : NULL;

	if (!pipeline)
		return;
	call->count++;
	/* Clear the name, since the handle may have belonged to a destroyed pipeline. */
	pipeline_name_set(&intake.pipeline_names, HANDLE_BITS(pipeline), NULL);
	if (!feedback || !(feedback->flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT))
		return;
	if (feedback->flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT)
		call->cache_hits++;
	else
		call->cache_misses++;
	if (feedback->duration > *longest_ns) {
		*longest_ns = feedback->duration;
		call->pipeline = HANDLE_BITS(pipeline);
	}
}

#define PIPELINES_HOOK(name, info_type, stage_count) \
	static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkDevice handle, VkPipelineCache cache, uint32_t count, \
	                                                  const info_type *infos, const VkAllocationCallbacks *allocator, \
	                                                  VkPipeline *pipelines) \
	{ \
		struct device *device = device_of(handle); \
		info_type ours[FEEDBACK_PIPELINES_MAX]; \
		struct feedback feedback[FEEDBACK_PIPELINES_MAX]; \
		struct timing timing; \
		uint64_t longest_ns = 0; \
\
		timing_begin(&timing, CALL_PIPELINE, "vk" #name); \
		if (timing.log && device->caps.gives_feedback && count <= FEEDBACK_PIPELINES_MAX) { \
			for (uint32_t i = 0; i < count; i++) { \
				ours[i] = infos[i]; \
				ours[i].pNext = ask_feedback(&feedback[i], infos[i].pNext, stage_count); \
			} \
			infos = ours; \
		} \
\
		VkResult result = device->vk.name(handle, cache, count, infos, allocator, pipelines); \
\
		COUNT_MADE(Pipeline, pipelines); \
		timing.call.count = 0; \
		timing.call.has_cache = cache != VK_NULL_HANDLE; \
		timing.call.pipeline = count == 1 && result == VK_SUCCESS ? HANDLE_BITS(pipelines[0]) : 0; \
		for (uint32_t i = 0; timing.log && result >= 0 && i < count; i++) \
			note_pipeline(&timing.call, infos[i].pNext, pipelines[i], &longest_ns); \
		timing_end(&timing); \
		return device_checked(device, result); \
	}

PIPELINES_HOOK(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo, infos[i].stageCount)
PIPELINES_HOOK(CreateComputePipelines, VkComputePipelineCreateInfo, 1)
PIPELINES_HOOK(CreateRayTracingPipelinesNV, VkRayTracingPipelineCreateInfoNV, infos[i].stageCount)
/* This call may be deferred, and its structures must then outlive it, so no feedback is requested. */
COMPILE_HOOK(CreateRayTracingPipelinesKHR, CALL_PIPELINE, count, 0, COUNT_MADE(Pipeline, pipelines),
             (VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
              const void *infos, const VkAllocationCallbacks *allocator, VkPipeline *pipelines),
             (handle, operation, cache, count, infos, allocator, pipelines))
/* Where a ray tracing pipeline is deferred, this is the call that compiles it. */
COMPILE_HOOK(DeferredOperationJoinKHR, CALL_PIPELINE, 0, 0, (void)0,
             (VkDevice handle, VkDeferredOperationKHR operation), (handle, operation))
COMPILE_HOOK(CreatePipelineBinariesKHR, CALL_PIPELINE, 0, 0, (void)0,
             (VkDevice handle, const void *info, const VkAllocationCallbacks *allocator, void *binaries),
             (handle, info, allocator, binaries))
COMPILE_HOOK(CreateShadersEXT, CALL_PIPELINE, count, 0, COUNT_MADE(ShaderEXT, shaders),
             (VkDevice handle, uint32_t count, const void *infos, const VkAllocationCallbacks *allocator,
              uint64_t *shaders),
             (handle, count, infos, allocator, shaders))
COMPILE_HOOK(CreateShaderModule, CALL_SHADER, 1, info->codeSize,
             object_counts_change(&device->counts, COUNTED_ShaderModule, result == VK_SUCCESS),
             (VkDevice handle, const VkShaderModuleCreateInfo *info, const VkAllocationCallbacks *allocator,
              VkShaderModule *module),
             (handle, info, allocator, module))

const struct hook pipeline_hooks[] = {
	HOOK(CreateGraphicsPipelines),
	HOOK(CreateComputePipelines),
	HOOK(CreateRayTracingPipelinesNV),
	HOOK(CreateRayTracingPipelinesKHR),
	HOOK(DeferredOperationJoinKHR),
	HOOK(CreatePipelineBinariesKHR),
	HOOK(CreateShadersEXT),
	HOOK(CreateShaderModule),
	{ 0 },
};
