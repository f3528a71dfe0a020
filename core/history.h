/* Turns the looks at one thread, and its Vulkan calls between them, into its timeline. Starts zeroed. */
#pragma once

#include "core/call.h"
#include "core/timeline.h"

/* A thread's calls since the last look at it, in order. None ends after the look. */
struct calls_since {
	const struct call *calls;
	size_t count;
	const struct call_sums *sums; /* NULL if there are none. */
};

struct history {
	int32_t tid;
	char name[THREAD_NAME_BYTES];
	bool ended;
	struct timeline timeline;
	/* The last look, where the timeline ends. */
	int64_t at_ns, cpu_ns;
};

void history_advance(struct history *history, const struct look *look, const struct calls_since *since);
