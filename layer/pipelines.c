/* Hooks for the calls that compile. */
#include "layer/calls.h"
#include "layer/objects.h"

/* The first parameter is named `handle`. */
#define COMPILE_HOOK(name, kind, made, size_bytes, parameters, arguments) \
	static VKAPI_ATTR VkResult VKAPI_CALL hook_##name parameters \
	{ \
		struct device *device = device_of(handle); \
		struct timing timing; \
\
		timing_begin(&timing, kind, "vk" #name); \
\
		VkResult result = device->vk.name arguments; \
\
		timing.call.count = result == VK_PIPELINE_COMPILE_REQUIRED ? 0 : (made); \
		timing.call.bytes = (size_bytes); \
		timing_end(&timing); \
		return device_checked(device, result); \
	}

#define PIPELINES_HOOK(name) \
	COMPILE_HOOK(name, CALL_PIPELINE, count, 0, \
	             (VkDevice handle, VkPipelineCache cache, uint32_t count, const void *infos, \
	              const VkAllocationCallbacks *allocator, VkPipeline *pipelines), \
	             (handle, cache, count, infos, allocator, pipelines))

PIPELINES_HOOK(CreateGraphicsPipelines)
PIPELINES_HOOK(CreateComputePipelines)
PIPELINES_HOOK(CreateRayTracingPipelinesNV)
COMPILE_HOOK(CreateRayTracingPipelinesKHR, CALL_PIPELINE, count, 0,
             (VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
              const void *infos, const VkAllocationCallbacks *allocator, VkPipeline *pipelines),
             (handle, operation, cache, count, infos, allocator, pipelines))
/* Where a ray tracing pipeline is deferred, this is the call that compiles it. */
COMPILE_HOOK(DeferredOperationJoinKHR, CALL_PIPELINE, 0, 0, (VkDevice handle, VkDeferredOperationKHR operation),
             (handle, operation))
COMPILE_HOOK(CreatePipelineBinariesKHR, CALL_PIPELINE, 0, 0,
             (VkDevice handle, const void *info, const VkAllocationCallbacks *allocator, void *binaries),
             (handle, info, allocator, binaries))
COMPILE_HOOK(CreateShadersEXT, CALL_PIPELINE, count, 0,
             (VkDevice handle, uint32_t count, const void *infos, const VkAllocationCallbacks *allocator,
              uint64_t *shaders),
             (handle, count, infos, allocator, shaders))
COMPILE_HOOK(CreateShaderModule, CALL_SHADER, 1, info->codeSize,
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
