/* Lists the GPU counters that can be chosen by name, for both the layer and the command. Any thread may call. */
#pragma once

#include <vulkan/vulkan_core.h>

#include "core/gpu/gpu_totals.h"

/* A command count, a pipeline statistic, or a figure derived from statistics. */
struct own_counter {
	const struct counter *counter; /* Static. */
	uint32_t statistics;           /* A mask of the pipeline statistics that it needs; 0 for a command count. */
};

/* Fills `own` with the counters that need no driver extension, in report order. Returns their number. */
size_t catalogue_list_own(struct own_counter own[GPU_READINGS_MAX]);

/* A performance counter that a driver offers. Its strings are plain text. */
struct hardware_counter {
	char name[COUNTER_NAME_BYTES]; /* Uses a-z, 0-9 and _. Unique among this catalogue and the own counters. */
	char category[COUNTER_NAME_BYTES], description[VK_MAX_DESCRIPTION_SIZE];
	const char *unit; /* A literal. */
	bool is_level;
	/* Whether a query may begin and end at any command. Only such counters can be gathered. */
	bool has_command_scope;
	VkPerformanceCounterStorageKHR storage;
};

/* The hardware counters of one queue family, at the driver's own indices. */
struct catalogue {
	struct hardware_counter *at;
	uint32_t count;
	bool has_failed;
};

/* The result is empty if the driver fails or memory runs out. The caller frees its `at`. */
struct catalogue catalogue_read(PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate,
                                VkPhysicalDevice physical, uint32_t family);
/* Finds a counter by Culprit's name or the driver's, ignoring case and spaces. Returns NULL if there is none. */
const struct hardware_counter *catalogue_find(const struct catalogue *catalogue, const char *name);

/* Normalises a name: "L2 hit rate (%)" and "L2HitRate %" both become "l2_hit_rate_percent". */
void catalogue_spell(const char *given, char name[COUNTER_NAME_BYTES]);
/* Returns whether a normalised name stands for all pipeline statistics. */
bool catalogue_means_statistics(const char *name);

double catalogue_value(VkPerformanceCounterStorageKHR storage, const VkPerformanceCounterResultKHR *result);
