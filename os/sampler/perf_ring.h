/* One thread's sampling clock, and the ring that the kernel writes its samples to. The mapping alone keeps the event
 * alive, so a ring without counters holds no descriptor. The kernel leaves such mappings out of a fork. */
#pragma once

#include "os/sampler/perf_counters.h"
#include "os/sampler/snapshot.h"

/* An upper bound on a sample's size without its stack. */
#define PERF_SAMPLE_HEAD_BYTES 256
#define PERF_RECORD_BYTES_MAX (SNAPSHOT_STACK_BYTES + PERF_SAMPLE_HEAD_BYTES)

/* A zeroed ring is closed. */
struct perf_ring {
	struct perf_event_mmap_page *page;
	size_t bytes; /* The size of the data, without the header page. */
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

/* The caller first sets the ring's sizes, period and tid. Counters that fail to open are left out. May set errno. */
enum ring_result perf_ring_open(struct perf_ring *ring, const struct counter_set *counters);
void perf_ring_close(struct perf_ring *ring);
/* Returns the number of samples. `scratch` must hold PERF_RECORD_BYTES_MAX and be aligned to 8 bytes. */
size_t perf_ring_drain(struct perf_ring *ring, struct sink *sink, void *scratch);
