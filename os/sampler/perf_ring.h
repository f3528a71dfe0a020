/* One thread's sampling clock, and the ring that the kernel writes its samples to. The mapping alone keeps the event
 * alive, so a ring without counters holds no descriptor. The kernel leaves such mappings out of a fork. */
#pragma once

#include "os/sampler/perf_counters.h"
#include "os/sampler/snapshot.h"

/* More than a sample takes apart from its stack. */
#define PERF_SAMPLE_HEAD_BYTES 256
#define PERF_RECORD_BYTES_MAX (SNAPSHOT_STACK_BYTES + PERF_SAMPLE_HEAD_BYTES)

/* Starts zeroed, which is closed. */
struct perf_ring {
	struct perf_event_mmap_page *page;
	size_t bytes; /* Without that first page. */
	size_t stack_bytes;
	int64_t period_ns;
	int32_t tid;
	bool was_full; /* At the last drain. */
	int64_t last_sample_ns;
	uintptr_t cut_at; /* Where a stack was last cut short. */
	struct counter_group counters;
};

/* Where snapshots go during a drain. */
struct sink {
	void (*visit)(void *context, const struct snapshot *snapshot);
	void *context;
	int64_t now_ns;
	uint64_t lost; /* Samples that were lost. */
};

enum ring_result {
	RING_OPENED,
	RING_NO_EVENT,
	RING_NO_MEMORY,
};

/* The caller has set the ring's sizes, period and thread. It does without counters that do not open. Sets errno. */
enum ring_result perf_ring_open(struct perf_ring *ring, const struct counter_set *counters);
void perf_ring_close(struct perf_ring *ring);
/* Returns how many samples there were. `scratch` has room for a record, and is aligned as one. */
size_t perf_ring_drain(struct perf_ring *ring, struct sink *sink, void *scratch);
