#include "layer/swapchain/present_chain.h"

#include <string.h>

/* Returns 0 for an unknown structure. */
static size_t chained_size(VkStructureType type)
{
	switch ((uint32_t)type) {
	case VK_STRUCTURE_TYPE_DEVICE_GROUP_PRESENT_INFO_KHR:
		return sizeof(VkDeviceGroupPresentInfoKHR);
	/* All of these are a count and one array. */
	case VK_STRUCTURE_TYPE_PRESENT_ID_KHR:
	case VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR:
	case VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE:
	case STRUCTURE_TYPE_PRESENT_ID_2:
	case STRUCTURE_TYPE_PRESENT_FENCE_INFO:
	case STRUCTURE_TYPE_PRESENT_MODE_INFO:
	case STRUCTURE_TYPE_PRESENT_TIMINGS_INFO:
		return sizeof(VkPresentIdKHR);
	default:
		return 0;
	}
}

static bool is_dropped(const VkBaseInStructure *node, struct present_changes changes)
{
	return (changes.drops_regions && node->sType == VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR) ||
	       (changes.drops_mode && node->sType == STRUCTURE_TYPE_PRESENT_MODE_INFO);
}

static bool loses_target_times(const VkBaseInStructure *node, struct present_changes changes)
{
	return changes.drops_target_times && node->sType == STRUCTURE_TYPE_PRESENT_TIMINGS_INFO;
}

static bool drop_target_times(struct present_timings *copy, struct present_timing *room)
{
	if (!copy->timings)
		return true;
	if (copy->count > PRESENT_CHAIN_MAX)
		return false;
	for (uint32_t i = 0; i < copy->count; i++) {
		room[i] = copy->timings[i];
		room[i].target_time = 0;
	}
	copy->timings = room;
	return true;
}

bool present_chain_change(struct present_chain *room, VkPresentInfoKHR *info, struct present_changes changes)
{
	const VkBaseInStructure *kept = info->pNext;
	VkBaseOutStructure head = { 0 }, *last = &head;
	size_t count = 0;

	/* The structures after the last changed one need no copy. */
	for (const VkBaseInStructure *node = info->pNext; node; node = node->pNext)
		if (is_dropped(node, changes) || loses_target_times(node, changes))
			kept = node->pNext;
	for (const VkBaseInStructure *node = info->pNext; node && node != kept; node = node->pNext) {
		if (is_dropped(node, changes))
			continue;
		if (count == PRESENT_CHAIN_MAX || !chained_size(node->sType))
			return false;
		last->pNext = memcpy(&room->copies[count], node, chained_size(node->sType));
		last = last->pNext;
		if (loses_target_times(node, changes) && !drop_target_times(&room->copies[count].timings, room->timings))
			return false;
		count++;
	}
	last->pNext = (VkBaseOutStructure *)kept;
	info->pNext = head.pNext;
	return true;
}
