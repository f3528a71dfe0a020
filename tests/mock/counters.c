/* MOCK_COUNTERS: VK_KHR_performance_query, with values that follow from the commands inside a query. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "tests/mock/abilities.h"
#include "tests/mock/queries.h"

#define THIS mock_counters
#define TYPE VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR

/* Counters of different banks need different passes. Counters of bank 0 fit in any pass. */
struct counter {
	const char *name, *category, *description;
	VkPerformanceCounterUnitKHR unit;
	VkPerformanceCounterStorageKHR storage;
	VkPerformanceCounterScopeKHR scope;
	unsigned bank;
	double each_draw, each_dispatch, level;
};

#define KIND(unit, storage, scope) \
	VK_PERFORMANCE_COUNTER_UNIT_##unit##_KHR, VK_PERFORMANCE_COUNTER_STORAGE_##storage##_KHR, \
		VK_PERFORMANCE_COUNTER_SCOPE_##scope##_KHR

static const struct counter counters[] = {
	{ "Tiles Stored", "Raster", "Tiles written to memory", KIND(GENERIC, UINT32, RENDER_PASS), 2, 12, 0, 0 },
	{ "GPU Cycles", "Timing", "Cycles in which the GPU was busy", KIND(CYCLES, UINT64, COMMAND), 0, 1000, 5000, 0 },
	{ "Buffer Cycles", "Timing", "Cycles of a whole buffer", KIND(CYCLES, UINT64, COMMAND_BUFFER), 0, 1100, 5100, 0 },
	{ "Shader Time", "Shaders", "Time spent in shaders", KIND(NANOSECONDS, UINT64, COMMAND), 1, 200, 700, 0 },
	{ "ALU Busy", "Shaders", "How much of the time ALUs worked", KIND(PERCENTAGE, FLOAT32, COMMAND), 1, 0, 0, 62.5 },
	{ "Texture Fetches", "Textures", "Texels read", KIND(GENERIC, UINT32, COMMAND), 2, 64, 16, 0 },
	{ "L2 Read Bytes", "Memory", "Bytes read from the L2 cache", KIND(BYTES, INT64, COMMAND), 3, 4096, 1024, 0 },
	{ "L2 Misses", "Memory", "Reads that missed the L2 cache", KIND(GENERIC, INT32, COMMAND), 3, 3, 7, 0 },
	{ "Core Clock", "Power", "The shader cores' frequency", KIND(HERTZ, FLOAT64, COMMAND), 0, 0, 0, 1.5e9 },
};

/* The compute family lacks the first counter, so that its indices differ. */
static uint32_t first_counter(uint32_t family)
{
	return family == FAMILY_GRAPHICS ? 0 : family == FAMILY_COMPUTE ? 1 : COUNT_OF(counters);
}

static VkResult
hook_EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(VkPhysicalDevice physical, uint32_t family,
                                                                   uint32_t *room, VkPerformanceCounterKHR *kinds,
                                                                   VkPerformanceCounterDescriptionKHR *texts)
{
	const uint32_t first = first_counter(family), count = COUNT_OF(counters) - first;

	*room = kinds || texts ? MIN(*room, count) : count;
	for (uint32_t i = 0; i < *room; i++) {
		const struct counter *counter = &counters[first + i];

		if (kinds) {
			kinds[i] = (VkPerformanceCounterKHR){ kinds[i].sType, kinds[i].pNext,   counter->unit,
				                                  counter->scope, counter->storage, { first + i + 1 } };
		}
		if (texts) {
			texts[i].flags = 0;
			snprintf(texts[i].name, sizeof(texts[i].name), "%s", counter->name);
			snprintf(texts[i].category, sizeof(texts[i].category), "%s", counter->category);
			snprintf(texts[i].description, sizeof(texts[i].description), "%s", counter->description);
		}
	}
	return *room < count ? VK_INCOMPLETE : VK_SUCCESS;
}

/* Returns how many passes the chosen counters need. */
static uint32_t choose(const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *chosen)
{
	unsigned banks = 0;

	for (uint32_t i = 0; i < MIN(info->counterIndexCount, POOL_COUNTERS_MAX); i++) {
		chosen[i] = first_counter(info->queueFamilyIndex) + info->pCounterIndices[i];
		if (chosen[i] >= COUNT_OF(counters)) {
			mock_complain("family %u has no counter %u", info->queueFamilyIndex, info->pCounterIndices[i]);
			chosen[i] = 0;
		}
		banks |= 1u << counters[chosen[i]].bank;
	}
	return MAX(__builtin_popcount(banks >> 1), 1);
}

static void hook_GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(VkPhysicalDevice physical,
                                                                       const VkQueryPoolPerformanceCreateInfoKHR *info,
                                                                       uint32_t *passes)
{
	uint32_t chosen[POOL_COUNTERS_MAX];

	*passes = choose(info, chosen);
}

static void hook_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
	VkPhysicalDevicePerformanceQueryFeaturesKHR *ours =
		mock_chain_find(features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);

	BELOW(GetPhysicalDeviceFeatures2, physical, features);
	if (ours) {
		ours->performanceCounterQueryPools = VK_TRUE;
		ours->performanceCounterMultipleQueryPools = getenv("MOCK_MANY_POOLS") != NULL;
	}
}

static void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
	VkPhysicalDevicePerformanceQueryPropertiesKHR *ours =
		mock_chain_find(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR);

	BELOW(GetPhysicalDeviceProperties2, physical, properties);
	if (ours)
		ours->allowCommandBufferQueryCopies = VK_FALSE;
}

/* Unlinks the feature from the chain, since the driver would refuse it. Writing to the chain is safe below the
 * validation layer, which passes down a copy. */
static VkResult hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDevice *device)
{
	VkBaseOutStructure *ours =
		mock_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
	VkDeviceCreateInfo copy = *info;

	if (!ours)
		return BELOW(CreateDevice, physical, info, allocator, device);
	if (copy.pNext == ours) {
		copy.pNext = ours->pNext;
		return BELOW(CreateDevice, physical, &copy, allocator, device);
	}

	VkBaseOutStructure *before = (VkBaseOutStructure *)info->pNext;
	while (before->pNext != ours)
		before = before->pNext;
	before->pNext = ours->pNext;
	VkResult result = BELOW(CreateDevice, physical, info, allocator, device);
	before->pNext = ours;
	return result;
}

static atomic_int *lock_holds(const void *handle)
{
	return STATE(handle);
}

static VkResult hook_AcquireProfilingLockKHR(VkDevice device, const VkAcquireProfilingLockInfoKHR *info)
{
	if (!getenv("MOCK_LOCK_BUSY")) {
		++*lock_holds(device);
		return VK_SUCCESS;
	}
	if (info->timeout > 0)
		mock_complain("a wait for the profiling lock, which another program holds");
	return VK_TIMEOUT;
}

static void hook_ReleaseProfilingLockKHR(VkDevice device)
{
	if (--*lock_holds(device) < 0)
		mock_complain("the profiling lock is released but not held");
}

static VkResult hook_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
	if (info->queryType != TYPE)
		return BELOW(CreateQueryPool, device, info, allocator, handle);

	const VkQueryPoolPerformanceCreateInfoKHR *wanted =
		mock_chain_find(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
	struct pool *pool = pool_create(device, info, handle);

	pool->counter_count = MIN(wanted->counterIndexCount, POOL_COUNTERS_MAX);
	if (choose(wanted, pool->counters) > 1)
		mock_complain("a pool's counters need more than one pass");
	return VK_SUCCESS;
}

static void play_begin(const struct step *step, struct playback *playback)
{
	if (*lock_holds(playback->device) <= 0)
		mock_complain("counters are run without the profiling lock");
	query_play_begin(step, playback);
}

static void hook_CmdBeginQuery(VkCommandBuffer commands, VkQueryPool handle, uint32_t query, VkQueryControlFlags flags)
{
	struct pool *pool = pool_of(commands, handle, TYPE);

	if (pool && *lock_holds(commands) <= 0)
		mock_complain("counters are recorded without the profiling lock");
	if (pool)
		tape_add(commands, (struct step){ .play = play_begin, .object = pool, .first = query });
	else
		BELOW(CmdBeginQuery, commands, handle, query, flags);
}

static void hook_CmdEndQuery(VkCommandBuffer commands, VkQueryPool handle, uint32_t query)
{
	struct pool *pool = pool_of(commands, handle, TYPE);

	if (pool)
		tape_add(commands, (struct step){ .play = query_play_end, .object = pool, .first = query });
	else
		BELOW(CmdEndQuery, commands, handle, query);
}

static void hook_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool handle, uint32_t first, uint32_t count,
                                         VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                                         VkQueryResultFlags flags)
{
	if (pool_of(commands, handle, TYPE))
		mock_complain("counters are copied by a command buffer");
	else
		BELOW(CmdCopyQueryPoolResults, commands, handle, first, count, buffer, offset, stride, flags);
}

static VkPerformanceCounterResultKHR value_of(const struct counter *counter, struct work work)
{
	const double value =
		counter->level + counter->each_draw * (double)work.draws + counter->each_dispatch * (double)work.dispatches;
	/* The bytes that a narrow type leaves over are garbage, to expose code that reads the wrong member. */
	VkPerformanceCounterResultKHR result = { .uint64 = UINT64_MAX / 3 };

	if (counter->storage == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR)
		result.float32 = (float)value;
	else if (counter->storage == VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
		result.float64 = value;
	else if (counter->storage == VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR ||
	         counter->storage == VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR)
		result.uint32 = (uint32_t)value;
	else
		result.uint64 = (uint64_t)value;
	return result;
}

static VkResult hook_GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count,
                                         size_t bytes, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	const struct pool *pool = pool_of(device, handle, TYPE);
	VkResult result = VK_SUCCESS;

	if (!pool)
		return BELOW(GetQueryPoolResults, device, handle, first, count, bytes, data, stride, flags);
	for (uint32_t i = 0; i < count; i++) {
		const struct query *query = &pool->queries[first + i];
		VkPerformanceCounterResultKHR *values = (void *)((char *)data + i * stride);

		if (!query_is_ready(query, clock_now_ns())) {
			if (flags & VK_QUERY_RESULT_WAIT_BIT)
				mock_complain("a wait for query %u, which nothing submitted will end", first + i);
			result = VK_NOT_READY;
			continue;
		}
		for (uint32_t c = 0; c < pool->counter_count; c++)
			values[c] = value_of(&counters[pool->counters[c]], query->work);
	}
	return result;
}

static const struct mock_hook hooks[] = {
	OWN(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR),
	OWN(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR),
	OWN(AcquireProfilingLockKHR),
	OWN(ReleaseProfilingLockKHR),
	HOOK(GetPhysicalDeviceFeatures2),
	HOOK(GetPhysicalDeviceProperties2),
	HOOK(CreateDevice),
	HOOK(CreateQueryPool),
	HOOK(CmdBeginQuery),
	HOOK(CmdEndQuery),
	HOOK(CmdCopyQueryPoolResults),
	HOOK(GetQueryPoolResults),
	{ 0 },
};

const struct mock_ability mock_counters = {
	.variables = { "MOCK_COUNTERS" },
	.hooks = hooks,
	.adds = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
	.state_bytes = sizeof(atomic_int),
};
