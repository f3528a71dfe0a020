#include "layer/device_request.h"

#include <stdlib.h>
#include <string.h>

#define STRUCTURE_TYPE_VULKAN_1_4_FEATURES 55
#define VULKAN_1_4_FEATURES 21

/* 0 for a structure whose size we do not know. */
static size_t chained_size(VkStructureType type)
{
	/* NOLINTBEGIN(bugprone-branch-clone) */
	switch ((uint32_t)type) {
#include "chain_sizes.inc"
	case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO:
		return sizeof(VkLayerDeviceCreateInfo);
	default:
		return type == STRUCTURE_TYPE_VULKAN_1_4_FEATURES
		           ? sizeof(VkBaseInStructure) + VULKAN_1_4_FEATURES * sizeof(VkBool32)
		           : 0;
	}
	/* NOLINTEND(bugprone-branch-clone) */
}

static size_t aligned(size_t bytes)
{
	return (bytes + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
}

/* Room for the chain from its start to `last`; 0 if it cannot be copied. */
static size_t copy_bytes(const VkBaseInStructure *node, const void *last)
{
	for (size_t bytes = 0; chained_size(node->sType); node = node->pNext) {
		bytes += aligned(chained_size(node->sType));
		if (node == last)
			return bytes;
	}
	return 0;
}

/* Returns the copy of `last`, which leads on to the rest of the game's chain. */
static void *copy_chain(const VkBaseInStructure *node, const void *last, void *room)
{
	for (;; node = node->pNext) {
		VkBaseOutStructure *copy = memcpy(room, node, chained_size(node->sType));

		if (node == last)
			return copy;
		room = (char *)room + aligned(chained_size(node->sType));
		copy->pNext = room;
	}
}

bool device_request_has_extension(const VkDeviceCreateInfo *request, const char *name)
{
	for (uint32_t i = 0; i < request->enabledExtensionCount; i++)
		if (strcmp(request->ppEnabledExtensionNames[i], name) == 0)
			return true;
	return false;
}

bool device_request_can_have_statistics(const VkDeviceCreateInfo *request)
{
	const VkPhysicalDeviceFeatures2 *chained = chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);

	return !chained || chained->features.pipelineStatisticsQuery || copy_bytes(request->pNext, chained);
}

VkResult device_request_create(const struct device_additions *added, PFN_vkCreateDevice create,
                               VkPhysicalDevice physical, const VkDeviceCreateInfo *request,
                               const VkAllocationCallbacks *allocator, VkDevice *handle)
{
	const VkPhysicalDeviceFeatures2 *chained = chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
	bool copies = added->statistics && chained && !chained->features.pipelineStatisticsQuery;
	size_t chain_bytes = copies ? copy_bytes(request->pNext, chained) : 0;
	char *room = calloc(1, chain_bytes + (request->enabledExtensionCount + ADDED_EXTENSIONS_MAX) * sizeof(char *));
	VkDeviceCreateInfo ours = *request;
	VkPhysicalDeviceFeatures features = { 0 };
	VkPhysicalDevicePerformanceQueryFeaturesKHR counter_features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
		.performanceCounterQueryPools = VK_TRUE,
	};

	if (!room)
		return VK_ERROR_OUT_OF_HOST_MEMORY;

	const char **names = (void *)(room + chain_bytes);

	for (uint32_t i = 0; i < request->enabledExtensionCount; i++)
		names[i] = request->ppEnabledExtensionNames[i];
	for (uint32_t i = 0; i < added->extension_count; i++)
		names[ours.enabledExtensionCount++] = added->extensions[i];
	ours.ppEnabledExtensionNames = names;

	/* A feature may be asked for only where the game asks for its own. Some, against the rules, ask in both places. */
	if (chain_bytes) {
		VkPhysicalDeviceFeatures2 *copy = copy_chain(request->pNext, chained, room);

		copy->features.pipelineStatisticsQuery = VK_TRUE;
		ours.pNext = room;
	}
	if (added->statistics && (!chained || request->pEnabledFeatures)) {
		if (request->pEnabledFeatures)
			features = *request->pEnabledFeatures;
		features.pipelineStatisticsQuery = VK_TRUE;
		ours.pEnabledFeatures = &features;
	}
	if (added->hardware_counters) {
		counter_features.pNext = (void *)ours.pNext;
		ours.pNext = &counter_features;
	}

	VkResult result = create(physical, &ours, allocator, handle);

	free(room);
	return result;
}
