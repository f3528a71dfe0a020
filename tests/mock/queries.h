/* Query pools that the mock answers for, in place of the driver. */
#pragma once

#include "tests/mock/tape.h"

#define POOL_COUNTERS_MAX 16

enum query_stage {
	QUERY_NEW,
	QUERY_RESET,
	QUERY_BEGUN,
	QUERY_ENDED,
};

struct query {
	_Atomic enum query_stage stage;
	int64_t ended_ns;
	struct work work; /* The work done inside the query, once it has ended. */
};

struct pool {
	VkQueryType type;
	uint32_t counters[POOL_COUNTERS_MAX];
	uint32_t counter_count;
	struct query queries[];
};

struct pool *pool_create(VkDevice device, const VkQueryPoolCreateInfo *info, VkQueryPool *handle);
/* Returns NULL unless the pool is the mock's and has that type. `owner` is the device or a command buffer. */
struct pool *pool_of(const void *owner, VkQueryPool handle, VkQueryType type);
/* Returns true if the simulated GPU has passed the query's end by that time. */
bool query_is_ready(const struct query *query, int64_t now_ns);
/* A step's `play` function for the query `first` of the pool `object`. Reports a misuse unless the query was reset. */
void query_play_begin(const struct step *step, struct playback *playback);
void query_play_end(const struct step *step, struct playback *playback);
