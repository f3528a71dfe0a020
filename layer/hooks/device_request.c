#include "layer/hooks/device_request.h"

#include <stdlib.h>
#include <string.h>

#define STRUCTURE_TYPE_VULKAN_1_4_FEATURES 55
#define VULKAN_1_4_FEATURES 21

/* Returns 0 for a structure of unknown size. */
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

/* Returns the bytes needed to copy the chain from `node` to `last`, or 0 if a structure's size is unknown. */
static size_t copy_bytes(const VkBaseInStructure *node, const void *last)
{
	for (size_t bytes = 0; chained_size(node->sType); node = node->pNext) {
		bytes += aligned(chained_size(node->sType));
		if (node == last)
			return bytes;
	}
	return 0;
}

bool device_request_has_extension(const VkDeviceCreateInfo *request, const char *name)
{
	for (uint32_t i = 0; i < request->enabledExtensionCount; i++)
		if (strcmp(request->ppEnabledExtensionNames[i], name) == 0)
			return true;
	return false;
}

bool device_request_chooses_present_ids(const VkDeviceCreateInfo *request)
{
	return chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR) ||
	       chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR) ||
	       device_request_has_extension(request, "VK_KHR_present_id2") ||
	       device_request_has_extension(request, "VK_NV_low_latency2");
}

/* Returns the game's chained features if statistics are off in them, and otherwise NULL. */
static const void *features_to_change(const VkDeviceCreateInfo *request)
{
	const VkPhysicalDeviceFeatures2 *chained = chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);

	return chained && !chained->features.pipelineStatisticsQuery ? chained : NULL;
}

/* Returns the copy of `last`, whose pNext points to the rest of the game's chain. */
static void *copy_chain(const VkBaseInStructure *node, const void *last, void *room)
{
	for (;; node = node->pNext) {
		VkBaseInStructure *copy = memcpy(room, node, chained_size(node->sType));

		if (node == last)
			return copy;
		room = (char *)room + aligned(chained_size(node->sType));
		copy->pNext = room;
	}
}

bool device_request_can_have_statistics(const VkDeviceCreateInfo *request)
{
	const void *last = features_to_change(request);

	return !last || copy_bytes(request->pNext, last);
}

VkResult device_request_create(const struct device_additions *added, PFN_vkCreateDevice create,
                               VkPhysicalDevice physical, const VkDeviceCreateInfo *request,
                               const VkAllocationCallbacks *allocator, VkDevice *handle)
{
	const VkPhysicalDeviceFeatures2 *chained = chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
	const void *last = added->statistics ? features_to_change(request) : NULL;
	size_t chain_bytes = last ? copy_bytes(request->pNext, last) : 0;
	char *room = calloc(1, chain_bytes + (request->enabledExtensionCount + ADDED_EXTENSIONS_MAX) * sizeof(char *));
	VkDeviceCreateInfo ours = *request;
	VkPhysicalDeviceFeatures features = { 0 };
	VkPhysicalDevicePerformanceQueryFeaturesKHR counter_features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
		.performanceCounterQueryPools = VK_TRUE,
	};
	VkPhysicalDevicePresentIdFeaturesKHR id_features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR,
		.presentId = VK_TRUE,
	};
	VkPhysicalDevicePresentWaitFeaturesKHR wait_features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR,
		.presentWait = VK_TRUE,
	};

	if (!room)
		return VK_ERROR_OUT_OF_HOST_MEMORY;

	const char **names = (void *)(room + chain_bytes);

	for (uint32_t i = 0; i < request->enabledExtensionCount; i++)
		names[i] = request->ppEnabledExtensionNames[i];
	for (uint32_t i = 0; i < added->extension_count; i++)
		names[ours.enabledExtensionCount++] = added->extensions[i];
	ours.ppEnabledExtensionNames = names;

	/* A feature must be set in the structure that the game uses. Some games, against the rules, use both structures. */
	if (chain_bytes) {
		VkPhysicalDeviceFeatures2 *copy = copy_chain(request->pNext, last, room);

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
	if (added->present_wait) {
		id_features.pNext = (void *)ours.pNext;
		wait_features.pNext = &id_features;
		ours.pNext = &wait_features;
	}

	VkResult result = create(physical, &ours, allocator, handle);

	free(room);
	return result;
}
