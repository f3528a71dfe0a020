#include "tests/mock/queries.h"

#include <stdlib.h>

#include "tests/mock/abilities.h"
#include "tests/mock/map.h"

#define THIS mock_queries

static void stop(VkDevice device)
{
	map_finish(STATE(device), free);
}

struct pool *pool_create(VkDevice device, const VkQueryPoolCreateInfo *info, VkQueryPool *handle)
{
	/* A real pool of one query provides a handle that the driver knows. */
	static const VkQueryPoolCreateInfo stand_in = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.queryType = VK_QUERY_TYPE_OCCLUSION,
		.queryCount = 1,
	};
	struct pool *pool = mock_zeroed(1, sizeof(*pool) + info->queryCount * sizeof(struct query));

	pool->type = info->queryType;
	CHECK(BELOW(CreateQueryPool, device, &stand_in, NULL, handle));
	map_exchange(STATE(device), HANDLE_BITS(*handle), pool);
	return pool;
}

struct pool *pool_of(const void *owner, VkQueryPool handle, VkQueryType type)
{
	struct pool *pool = map_find(STATE(owner), HANDLE_BITS(handle));

	return pool && pool->type == type ? pool : NULL;
}

bool query_is_ready(const struct query *query, int64_t now_ns)
{
	return query->stage == QUERY_ENDED && query->ended_ns <= now_ns;
}

void query_play_begin(const struct step *step, struct playback *playback)
{
	struct pool *pool = step->object;
	struct query *query = &pool->queries[step->first];

	if (query->stage != QUERY_RESET)
		mock_complain("query %u is used without a reset", step->first);
	query->stage = QUERY_BEGUN;
	query->work = playback->done;
}

void query_play_end(const struct step *step, struct playback *playback)
{
	struct pool *pool = step->object;
	struct query *query = &pool->queries[step->first];

	if (query->stage != QUERY_BEGUN)
		mock_complain("query %u ends without having begun", step->first);
	query->work.draws = playback->done.draws - query->work.draws;
	query->work.dispatches = playback->done.dispatches - query->work.dispatches;
	query->ended_ns = playback->now_ns;
	query->stage = QUERY_ENDED;
}

static void reset(struct pool *pool, uint32_t first, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		pool->queries[first + i].stage = QUERY_RESET;
}

static void play_reset(const struct step *step, struct playback *playback)
{
	reset(step->object, step->first, step->count);
}

static void hook_CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool handle, uint32_t first, uint32_t count)
{
	struct pool *pool = map_find(STATE(commands), HANDLE_BITS(handle));

	if (pool)
		tape_add(commands, (struct step){ .play = play_reset, .object = pool, .first = first, .count = count });
	else
		BELOW(CmdResetQueryPool, commands, handle, first, count);
}

static void hook_ResetQueryPool(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count)
{
	struct pool *pool = map_find(STATE(device), HANDLE_BITS(handle));

	if (pool)
		reset(pool, first, count);
	else
		BELOW(ResetQueryPool, device, handle, first, count);
}

static void hook_DestroyQueryPool(VkDevice device, VkQueryPool handle, const VkAllocationCallbacks *allocator)
{
	struct pool *pool = map_exchange(STATE(device), HANDLE_BITS(handle), NULL);

	BELOW(DestroyQueryPool, device, handle, pool ? NULL : allocator);
	free(pool);
}

static const struct mock_hook hooks[] = {
	HOOK(CmdResetQueryPool),
	HOOK(ResetQueryPool),
	HOOK(DestroyQueryPool),
	{ 0 },
};

const struct mock_ability mock_queries = {
	.variables = { "MOCK_TIMESTAMPS", "MOCK_COUNTERS" },
	.hooks = hooks,
	.state_bytes = sizeof(struct map),
	.stop = stop,
};
