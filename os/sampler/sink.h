/* Where snapshots go during one drain. */
#pragma once

#include "base/units.h"
#include "os/sampler/snapshot.h"

/* New threads are found no sooner than this. */
#define DRAIN_EVERY_NS (10 * NS_PER_MS)

struct sink {
	void (*visit)(void *context, const struct snapshot *snapshot);
	void *context;
	int64_t now_ns;
	uint64_t lost;
};
