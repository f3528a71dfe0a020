/* The table of the Vulkan commands that `counts` counts. */
#pragma once

#include "layer/dispatch.h"

/* X(name, kind, amount, the types of the parameters after the command buffer). The amount is ONE, SEVERAL(how many) or
 * UPLOAD(bytes), in which the parameters are a1, a2 and so on. Structures that are only passed on are plain pointers,
 * so commands newer than our headers are no different. The shorthands are in counting_hooks.c. */
#define COUNTED_COMMANDS(X) \
	X(Draw, DRAW, ONE, U32, U32, U32, U32) \
	X(DrawIndexed, DRAW, ONE, U32, U32, U32, int32_t, U32) \
	X(DrawIndirect, DRAW, ONE, BUFFER_AT, U32, U32) \
	X(DrawIndexedIndirect, DRAW, ONE, BUFFER_AT, U32, U32) \
	X(DrawIndirectCount, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawIndirectCountKHR, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawIndirectCountAMD, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawIndexedIndirectCount, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawIndexedIndirectCountKHR, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawIndexedIndirectCountAMD, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawIndirectByteCountEXT, DRAW, ONE, U32, U32, BUFFER_AT, U32, U32) \
	X(DrawIndirect2KHR, DRAW, ONE, INFO) \
	X(DrawIndexedIndirect2KHR, DRAW, ONE, INFO) \
	X(DrawIndirectCount2KHR, DRAW, ONE, INFO) \
	X(DrawIndexedIndirectCount2KHR, DRAW, ONE, INFO) \
	X(DrawIndirectByteCount2EXT, DRAW, ONE, U32, U32, INFO, U32, U32) \
	X(DrawMultiEXT, DRAW, SEVERAL(a1), U32, INFO, U32, U32, U32) \
	X(DrawMultiIndexedEXT, DRAW, SEVERAL(a1), U32, INFO, U32, U32, U32, INFO) \
	X(DrawMeshTasksEXT, DRAW, ONE, U32, U32, U32) \
	X(DrawMeshTasksIndirectEXT, DRAW, ONE, BUFFER_AT, U32, U32) \
	X(DrawMeshTasksIndirectCountEXT, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawMeshTasksIndirect2EXT, DRAW, ONE, INFO) \
	X(DrawMeshTasksIndirectCount2EXT, DRAW, ONE, INFO) \
	X(DrawMeshTasksNV, DRAW, ONE, U32, U32) \
	X(DrawMeshTasksIndirectNV, DRAW, ONE, BUFFER_AT, U32, U32) \
	X(DrawMeshTasksIndirectCountNV, DRAW, ONE, BUFFER_AT, BUFFER_AT, U32, U32) \
	X(DrawClusterHUAWEI, DRAW, ONE, U32, U32, U32) \
	X(DrawClusterIndirectHUAWEI, DRAW, ONE, BUFFER_AT) \
\
	X(Dispatch, DISPATCH, ONE, U32, U32, U32) \
	X(DispatchBase, DISPATCH, ONE, U32, U32, U32, U32, U32, U32) \
	X(DispatchBaseKHR, DISPATCH, ONE, U32, U32, U32, U32, U32, U32) \
	X(DispatchIndirect, DISPATCH, ONE, BUFFER_AT) \
	X(DispatchIndirect2KHR, DISPATCH, ONE, INFO) \
	X(TraceRaysKHR, DISPATCH, ONE, SHADER_TABLES, U32, U32, U32) \
	X(TraceRaysIndirectKHR, DISPATCH, ONE, SHADER_TABLES, VkDeviceAddress) \
	X(TraceRaysIndirect2KHR, DISPATCH, ONE, VkDeviceAddress) \
	X(TraceRaysNV, DISPATCH, ONE, BUFFER_AT, BUFFER_AT, VkDeviceSize, BUFFER_AT, VkDeviceSize, BUFFER_AT, \
	  VkDeviceSize, U32, U32, U32) \
	X(BuildAccelerationStructuresKHR, DISPATCH, ONE, U32, INFO, INFO) \
	X(BuildAccelerationStructuresIndirectKHR, DISPATCH, ONE, U32, INFO, INFO, INFO, INFO) \
	X(BuildClusterAccelerationStructureIndirectNV, DISPATCH, ONE, INFO) \
	X(BuildPartitionedAccelerationStructuresNV, DISPATCH, ONE, INFO) \
	X(BuildMicromapsEXT, DISPATCH, ONE, U32, INFO) \
	X(CuLaunchKernelNVX, DISPATCH, ONE, INFO) \
	X(ExecuteGeneratedCommandsEXT, DISPATCH, ONE, VkBool32, INFO) \
	X(ExecuteGeneratedCommandsNV, DISPATCH, ONE, VkBool32, INFO) \
\
	X(BindPipeline, BIND, ONE, VkPipelineBindPoint, VkPipeline) \
	X(BindPipelineShaderGroupNV, BIND, ONE, VkPipelineBindPoint, VkPipeline, U32) \
	X(BindShadersEXT, BIND, ONE, U32, INFO, INFO) \
	X(BindDescriptorSets, BIND, ONE, SET_OF, U32, INFO, U32, INFO) \
	X(BindDescriptorSets2, BIND, ONE, INFO) \
	X(BindDescriptorSets2KHR, BIND, ONE, INFO) \
	X(BindDescriptorBuffersEXT, BIND, ONE, U32, INFO) \
	X(BindDescriptorBufferEmbeddedSamplersEXT, BIND, ONE, SET_OF) \
	X(BindDescriptorBufferEmbeddedSamplers2EXT, BIND, ONE, INFO) \
	X(SetDescriptorBufferOffsetsEXT, BIND, ONE, SET_OF, U32, INFO, SIZES) \
	X(SetDescriptorBufferOffsets2EXT, BIND, ONE, INFO) \
	X(BindResourceHeapEXT, BIND, ONE, INFO) \
	X(BindSamplerHeapEXT, BIND, ONE, INFO) \
	X(PushDescriptorSet, BIND, ONE, SET_OF, U32, INFO) \
	X(PushDescriptorSetKHR, BIND, ONE, SET_OF, U32, INFO) \
	X(PushDescriptorSet2, BIND, ONE, INFO) \
	X(PushDescriptorSet2KHR, BIND, ONE, INFO) \
	X(PushDescriptorSetWithTemplate, BIND, ONE, VkDescriptorUpdateTemplate, VkPipelineLayout, U32, INFO) \
	X(PushDescriptorSetWithTemplateKHR, BIND, ONE, VkDescriptorUpdateTemplate, VkPipelineLayout, U32, INFO) \
	X(PushDescriptorSetWithTemplate2, BIND, ONE, INFO) \
	X(PushDescriptorSetWithTemplate2KHR, BIND, ONE, INFO) \
	X(BindIndexBuffer, BIND, ONE, BUFFER_AT, VkIndexType) \
	X(BindIndexBuffer2, BIND, ONE, BUFFER_AT, VkDeviceSize, VkIndexType) \
	X(BindIndexBuffer2KHR, BIND, ONE, BUFFER_AT, VkDeviceSize, VkIndexType) \
	X(BindIndexBuffer3KHR, BIND, ONE, INFO) \
	X(BindVertexBuffers, BIND, ONE, U32, U32, INFO, SIZES) \
	X(BindVertexBuffers2, BIND, ONE, U32, U32, INFO, SIZES, SIZES, SIZES) \
	X(BindVertexBuffers2EXT, BIND, ONE, U32, U32, INFO, SIZES, SIZES, SIZES) \
	X(BindVertexBuffers3KHR, BIND, ONE, U32, U32, INFO) \
	X(BindTransformFeedbackBuffers2EXT, BIND, ONE, U32, U32, INFO) \
	X(BindTransformFeedbackBuffersEXT, BIND, ONE, U32, U32, INFO, SIZES, SIZES) \
\
	X(UpdateBuffer, TRANSFER, UPLOAD(a3), BUFFER_AT, VkDeviceSize, INFO) \
	X(UpdateMemoryKHR, TRANSFER, UPLOAD(a3), INFO, VkFlags, VkDeviceSize, INFO) \
	X(CopyBuffer, TRANSFER, UPLOAD(uploads_to_buffer(buffer, a1, a2, a3, a4)), VkBuffer, VkBuffer, U32, INFO) \
	X(CopyBuffer2, TRANSFER, UPLOAD(uploads_to_buffer2(buffer, a1)), INFO) \
	X(CopyBuffer2KHR, TRANSFER, UPLOAD(uploads_to_buffer2(buffer, a1)), INFO) \
	X(CopyBufferToImage, TRANSFER, UPLOAD(uploads_to_image(buffer, a1, a2, a4, a5)), VkBuffer, IMAGE_IN, U32, INFO) \
	X(CopyBufferToImage2, TRANSFER, UPLOAD(uploads_to_image2(buffer, a1)), INFO) \
	X(CopyBufferToImage2KHR, TRANSFER, UPLOAD(uploads_to_image2(buffer, a1)), INFO) \
	X(CopyImage, TRANSFER, ONE, IMAGE_IN, IMAGE_IN, U32, INFO) \
	X(CopyImage2, TRANSFER, ONE, INFO) \
	X(CopyImage2KHR, TRANSFER, ONE, INFO) \
	X(CopyImageToBuffer, TRANSFER, ONE, IMAGE_IN, VkBuffer, U32, INFO) \
	X(CopyImageToBuffer2, TRANSFER, ONE, INFO) \
	X(CopyImageToBuffer2KHR, TRANSFER, ONE, INFO) \
	X(CopyMemoryKHR, TRANSFER, ONE, INFO) \
	X(CopyMemoryToImageKHR, TRANSFER, ONE, INFO) \
	X(CopyImageToMemoryKHR, TRANSFER, ONE, INFO) \
	X(CopyMemoryIndirectKHR, TRANSFER, ONE, INFO) \
	X(CopyMemoryToImageIndirectKHR, TRANSFER, ONE, INFO) \
	X(CopyMemoryIndirectNV, TRANSFER, ONE, VkDeviceAddress, U32, U32) \
	X(DecompressMemoryEXT, TRANSFER, ONE, INFO) \
	X(DecompressMemoryNV, TRANSFER, ONE, U32, INFO) \
	X(DecompressMemoryIndirectCountEXT, TRANSFER, ONE, VkFlags64, VkDeviceAddress, VkDeviceAddress, U32, U32) \
	X(DecompressMemoryIndirectCountNV, TRANSFER, ONE, VkDeviceAddress, VkDeviceAddress, U32) \
	X(CopyAccelerationStructureKHR, TRANSFER, ONE, INFO) \
	X(CopyAccelerationStructureToMemoryKHR, TRANSFER, ONE, INFO) \
	X(CopyMemoryToAccelerationStructureKHR, TRANSFER, ONE, INFO) \
	X(BlitImage, TRANSFER, ONE, IMAGE_IN, IMAGE_IN, U32, INFO, VkFilter) \
	X(BlitImage2, TRANSFER, ONE, INFO) \
	X(BlitImage2KHR, TRANSFER, ONE, INFO) \
	X(ResolveImage, TRANSFER, ONE, IMAGE_IN, IMAGE_IN, U32, INFO) \
	X(ResolveImage2, TRANSFER, ONE, INFO) \
	X(ResolveImage2KHR, TRANSFER, ONE, INFO) \
	X(FillBuffer, TRANSFER, ONE, BUFFER_AT, VkDeviceSize, U32) \
	X(FillMemoryKHR, TRANSFER, ONE, INFO, VkFlags, U32) \
	X(ClearAttachments, TRANSFER, ONE, U32, INFO, U32, INFO) \
	X(ClearColorImage, TRANSFER, ONE, IMAGE_IN, INFO, U32, INFO) \
	X(ClearDepthStencilImage, TRANSFER, ONE, IMAGE_IN, INFO, U32, INFO) \
\
	X(PipelineBarrier, BARRIER, ONE, VkFlags, VkFlags, VkFlags, BARRIERS) \
	X(PipelineBarrier2, BARRIER, ONE, INFO) \
	X(PipelineBarrier2KHR, BARRIER, ONE, INFO) \
	X(WaitEvents, BARRIER, ONE, U32, INFO, VkFlags, VkFlags, BARRIERS) \
	X(WaitEvents2, BARRIER, ONE, U32, INFO, INFO) \
	X(WaitEvents2KHR, BARRIER, ONE, U32, INFO, INFO)

#define COUNTED_ENUM(name, ...) CMD_##name,

enum counted_command {
	COUNTED_COMMANDS(COUNTED_ENUM) CMD_COUNT
};

/* The next layer's functions, indexed by enum counted_command. */
struct counted_dispatch {
	PFN_vkVoidFunction of[CMD_COUNT];
};
