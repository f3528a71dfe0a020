/* Every counter that can be asked for by name, for the layer and the command alike. Any thread. */
#pragma once

#include <vulkan/vulkan_core.h>

#include "core/gpu/gpu_totals.h"

/* A command count, a pipeline statistic, or a figure derived from statistics. */
struct own_counter {
	const struct counter *counter; /* Lives for ever. */
	uint32_t statistics;           /* The mask of those that it needs; 0 for a command count. */
};

/* In the order of reports. Returns their number. */
size_t catalogue_list_own(struct own_counter own[GPU_READINGS_MAX]);

/* One of a driver's. Its strings are plain text. */
struct hardware_counter {
	char name[COUNTER_NAME_BYTES]; /* Of a-z, 0-9 and _, and like no other in its catalogue or of our own. */
	char category[COUNTER_NAME_BYTES], description[VK_MAX_DESCRIPTION_SIZE];
	const char *unit; /* A literal. */
	bool is_level;
	/* Whether a query of it may begin and end at any command. Others cannot be gathered. */
	bool has_command_scope;
	VkPerformanceCounterStorageKHR storage;
};

/* What one queue family offers, each at the index by which the driver knows it. */
struct catalogue {
	struct hardware_counter *at;
	uint32_t count;
	bool has_failed;
};

/* Empty if the driver fails or memory runs out. Free its `at`. */
struct catalogue catalogue_read(PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate,
                                VkPhysicalDevice physical, uint32_t family);
/* By its name here or the driver's, in any case, with or without spaces. NULL if there is none. */
const struct hardware_counter *catalogue_find(const struct catalogue *catalogue, const char *name);

/* "L2 hit rate (%)" and "L2HitRate %" become "l2_hit_rate_percent". */
void catalogue_spell(const char *given, char name[COUNTER_NAME_BYTES]);
/* Whether a spelt name stands for all pipeline statistics. */
bool catalogue_means_statistics(const char *name);

double catalogue_value(VkPerformanceCounterStorageKHR storage, const VkPerformanceCounterResultKHR *result);
