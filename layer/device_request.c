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

bool device_request_has_extension(const VkDeviceCreateInfo *request, const char *name)
{
	for (uint32_t i = 0; i < request->enabledExtensionCount; i++)
		if (strcmp(request->ppEnabledExtensionNames[i], name) == 0)
			return true;
	return false;
}

/* Where in this structure a feature that we add belongs; NULL if none does. */
static VkBool32 *added_feature(const struct device_additions *added, const VkBaseInStructure *node)
{
	if (added->statistics && node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
		return &((VkPhysicalDeviceFeatures2 *)node)->features.pipelineStatisticsQuery;
	if (added->present_wait && node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR)
		return &((VkPhysicalDevicePresentIdFeaturesKHR *)node)->presentId;
	if (added->present_wait && node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR)
		return &((VkPhysicalDevicePresentWaitFeaturesKHR *)node)->presentWait;
	return NULL;
}

/* The last structure of the game's in which one of them is off; NULL if there is none. */
static const void *last_to_change(const struct device_additions *added, const VkDeviceCreateInfo *request)
{
	const void *last = NULL;

	for (const VkBaseInStructure *node = request->pNext; node; node = node->pNext) {
		const VkBool32 *feature = added_feature(added, node);

		if (feature && !*feature)
			last = node;
	}
	return last;
}

/* With our features on. The copy of `last` leads on to the rest of the game's chain. */
static void copy_chain(const struct device_additions *added, const VkBaseInStructure *node, const void *last,
                       void *room)
{
	for (;; node = node->pNext) {
		VkBaseInStructure *copy = memcpy(room, node, chained_size(node->sType));
		VkBool32 *feature = added_feature(added, copy);

		if (feature)
			*feature = VK_TRUE;
		if (node == last)
			return;
		room = (char *)room + aligned(chained_size(node->sType));
		copy->pNext = room;
	}
}

static bool can_have(const struct device_additions *added, const VkDeviceCreateInfo *request)
{
	const void *last = last_to_change(added, request);

	return !last || copy_bytes(request->pNext, last);
}

bool device_request_can_have_statistics(const VkDeviceCreateInfo *request)
{
	return can_have(&(struct device_additions){ .statistics = true }, request);
}

bool device_request_can_have_present_wait(const VkDeviceCreateInfo *request)
{
	return can_have(&(struct device_additions){ .present_wait = true }, request);
}

/* Puts the structure in front, unless the game has one of its type. */
static void add_if_missing(VkDeviceCreateInfo *ours, void *structure)
{
	VkBaseInStructure *node = structure;

	if (chain_find(ours->pNext, node->sType))
		return;
	node->pNext = ours->pNext;
	ours->pNext = node;
}

VkResult device_request_create(const struct device_additions *added, PFN_vkCreateDevice create,
                               VkPhysicalDevice physical, const VkDeviceCreateInfo *request,
                               const VkAllocationCallbacks *allocator, VkDevice *handle)
{
	const VkPhysicalDeviceFeatures2 *chained = chain_find(request->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
	const void *last = last_to_change(added, request);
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

	/* A feature may be asked for only where the game asks for its own. Some, against the rules, ask in both places. */
	if (chain_bytes) {
		copy_chain(added, request->pNext, last, room);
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
		add_if_missing(&ours, &id_features);
		add_if_missing(&ours, &wait_features);
	}

	VkResult result = create(physical, &ours, allocator, handle);

	free(room);
	return result;
}
