/* MOCK_TIMESTAMPS: timestamps in the simulated GPU's time, from a narrow counter that wraps soon after its first
 * use. */
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "tests/mock/abilities.h"
#include "tests/mock/queries.h"

#define THIS mock_timestamps
#define TYPE VK_QUERY_TYPE_TIMESTAMP

static float period_ns(void)
{
	return (float)mock_number("MOCK_PERIOD_NS", 52.083);
}

static uint32_t valid_bits(void)
{
	uint32_t bits = (uint32_t)mock_number("MOCK_BITS", 36);

	return CLAMP(bits, 1, 64);
}

static uint64_t ticks_at(VkDevice device, int64_t ns)
{
	_Atomic int64_t *wrap_ns = STATE(device);

	atomic_compare_exchange_strong(wrap_ns, &(int64_t){ 0 },
	                               ns + (int64_t)(mock_number("MOCK_WRAP_MS", 200) * NS_PER_MS));
	return (uint64_t)(int64_t)((double)(ns - *wrap_ns) / period_ns()) & UINT64_MAX >> (64 - valid_bits());
}

static void hook_GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
	BELOW(GetPhysicalDeviceProperties, physical, properties);
	properties->limits.timestampPeriod = period_ns();
}

static void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
	BELOW(GetPhysicalDeviceProperties2, physical, properties);
	properties->properties.limits.timestampPeriod = period_ns();
}

static void hook_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *room,
                                                        VkQueueFamilyProperties *answer)
{
	BELOW(GetPhysicalDeviceQueueFamilyProperties, physical, room, answer);
	for (uint32_t i = 0; answer && i < *room; i++)
		answer[i].timestampValidBits = valid_bits();
}

static void hook_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical, uint32_t *room,
                                                         VkQueueFamilyProperties2 *answer)
{
	BELOW(GetPhysicalDeviceQueueFamilyProperties2, physical, room, answer);
	for (uint32_t i = 0; answer && i < *room; i++)
		answer[i].queueFamilyProperties.timestampValidBits = valid_bits();
}

static VkResult hook_GetPhysicalDeviceCalibrateableTimeDomainsEXT(VkPhysicalDevice physical, uint32_t *room,
                                                                  VkTimeDomainEXT *answer)
{
	static const VkTimeDomainEXT domains[] = { VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT };

	return MOCK_LIST(domains, room, answer);
}

static VkResult hook_GetCalibratedTimestampsEXT(VkDevice device, uint32_t count,
                                                const VkCalibratedTimestampInfoEXT *infos, uint64_t *stamps,
                                                uint64_t *deviation_ns)
{
	const int64_t now_ns = clock_now_ns();

	for (uint32_t i = 0; i < count; i++)
		stamps[i] = infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT ? ticks_at(device, now_ns) : (uint64_t)now_ns;
	*deviation_ns = (uint64_t)period_ns() + 1;
	return VK_SUCCESS;
}

static VkResult hook_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
	if (info->queryType != TYPE)
		return BELOW(CreateQueryPool, device, info, allocator, handle);
	pool_create(device, info, handle);
	return VK_SUCCESS;
}

static void play_write(const struct step *step, struct playback *playback)
{
	query_play_begin(step, playback);
	query_play_end(step, playback);
}

static void hook_CmdWriteTimestamp2(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkQueryPool handle,
                                    uint32_t query)
{
	tape_add(commands, (struct step){ .play = play_write, .object = pool_of(commands, handle, TYPE), .first = query });
}

static void hook_CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool handle,
                                   uint32_t query)
{
	hook_CmdWriteTimestamp2(commands, stage, handle, query);
}

static size_t word_bytes(VkQueryResultFlags flags)
{
	return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

static size_t result_bytes(VkQueryResultFlags flags)
{
	return word_bytes(flags) * (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT ? 2 : 1);
}

static void put_word(char *place, uint64_t value, VkQueryResultFlags flags)
{
	const uint32_t narrow = (uint32_t)value;

	memcpy(place, flags & VK_QUERY_RESULT_64_BIT ? (const void *)&value : &narrow, word_bytes(flags));
}

static VkResult put_results(VkDevice device, const struct step *request, int64_t now_ns, char *data, size_t stride)
{
	const struct pool *pool = request->object;
	VkResult result = VK_SUCCESS;

	for (uint32_t i = 0; i < request->count; i++, data += stride) {
		const struct query *query = &pool->queries[request->first + i];
		const bool is_ready = query_is_ready(query, now_ns);

		if (is_ready)
			put_word(data, ticks_at(device, query->ended_ns), request->flags);
		else
			result = VK_NOT_READY;
		if (request->flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
			put_word(data + word_bytes(request->flags), is_ready, request->flags);
	}
	return result;
}

static void play_copy(const struct step *step, struct playback *playback)
{
	memset(step->buffer.data, 0, step->count * result_bytes(step->flags));
	put_results(playback->device, step, playback->now_ns, step->buffer.data, result_bytes(step->flags));
}

/* The playback leaves the results in a buffer of the mock's, from which the driver copies them in their turn. */
static void hook_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool handle, uint32_t first, uint32_t count,
                                         VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                                         VkQueryResultFlags flags)
{
	struct step step = { play_copy, pool_of(commands, handle, TYPE), first, count, flags, { 0 } };
	const size_t each_bytes = result_bytes(flags);

	if (!step.object) {
		BELOW(CmdCopyQueryPoolResults, commands, handle, first, count, buffer, offset, stride, flags);
		return;
	}
	step.buffer = mock_buffer_create(mock_device_of(commands), MAX(count, 1) * each_bytes);
	tape_add(commands, step);
	for (uint32_t i = 0; i < count; i++) {
		const VkBufferCopy region = { i * each_bytes, offset + i * stride, each_bytes };

		BELOW(CmdCopyBuffer, commands, step.buffer.handle, buffer, 1, &region);
	}
}

static VkResult hook_GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count,
                                         size_t bytes, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	const struct step request = { NULL, pool_of(device, handle, TYPE), first, count, flags, { 0 } };

	return request.object ? put_results(device, &request, clock_now_ns(), data, stride)
	                      : BELOW(GetQueryPoolResults, device, handle, first, count, bytes, data, stride, flags);
}

static const struct mock_hook hooks[] = {
	HOOK(GetPhysicalDeviceProperties),
	HOOK(GetPhysicalDeviceProperties2),
	HOOK(GetPhysicalDeviceQueueFamilyProperties),
	HOOK(GetPhysicalDeviceQueueFamilyProperties2),
	OWN(GetPhysicalDeviceCalibrateableTimeDomainsEXT),
	OWN(GetCalibratedTimestampsEXT),
	HOOK(CreateQueryPool),
	HOOK(CmdWriteTimestamp),
	HOOK(CmdWriteTimestamp2),
	HOOK(CmdCopyQueryPoolResults),
	HOOK(GetQueryPoolResults),
	{ 0 },
};

const struct mock_ability mock_timestamps = {
	.variables = { "MOCK_TIMESTAMPS" },
	.hooks = hooks,
	.adds = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME,
	.hides = "VK_KHR_calibrated_timestamps",
	.state_bytes = sizeof(_Atomic int64_t),
};

const struct mock_ability mock_uncalibrated = {
	.variables = { "MOCK_UNCALIBRATED" },
	.hooks = (const struct mock_hook[]){ { 0 } },
	.hides = "_calibrated_timestamps",
};
