/* The game's request for a device with our additions. The game's own structures are never written to. */
#pragma once

#include "layer/objects.h"

#define ADDED_EXTENSIONS_MAX 5

struct device_additions {
	const char *extensions[ADDED_EXTENSIONS_MAX];
	uint32_t extension_count;
	/* The features. Present-wait is only for a game that knows no present ids. */
	bool statistics, hardware_counters, present_wait;
};

bool device_request_has_extension(const VkDeviceCreateInfo *request, const char *name);
/* False if the feature is off in a structure that lies behind one that we cannot copy. */
bool device_request_can_have_statistics(const VkDeviceCreateInfo *request);
/* Whether the game has made a choice of its own about present ids or present-wait, for or against. */
bool device_request_knows_present_ids(const VkDeviceCreateInfo *request);

/* The loader's link in the request has been moved on already. */
VkResult device_request_create(const struct device_additions *added, PFN_vkCreateDevice create,
                               VkPhysicalDevice physical, const VkDeviceCreateInfo *request,
                               const VkAllocationCallbacks *allocator, VkDevice *handle);
