/* The processor's counters, as members of the group that a thread's sampling clock leads. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>

#include "core/input/sample.h"

/* The first `count` of enum cpu_event, as perf events. */
struct counter_set {
	uint32_t type;
	uint64_t configs[CPU_EVENT_COUNT];
	size_t count;
};

/* Starts zeroed, which is closed. */
struct counter_group {
	size_t count;
	int leader, members[CPU_EVENT_COUNT];
	uint64_t totals[CPU_EVENT_COUNT];
	bool has_gap; /* Samples were lost since the totals were taken. */
	int64_t checked_cpu_ns, checked_running_ns;
};

/* What reading a group gives, and what a sample holds of it. */
#define COUNTER_READ_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING)
struct counter_reading {
	uint64_t count, running_ns, clock, totals[CPU_EVENT_COUNT];
};

extern const struct counter_set processor_counters;

/* Of user code only, and close-on-exec. Negative, with errno set, on failure. */
int perf_open_event(struct perf_event_attr *attributes, int32_t tid, int leader);

/* As many of the wanted counters as can count together. Says in `sampling` which they are, or why there are none. */
struct counter_set perf_counters_probe(const struct counter_set *wanted, struct sampling *sampling);

/* Opens all of the set or none. On success the group owns the leader. */
bool perf_counters_join(struct counter_group *group, const struct counter_set *set, int leader, int32_t tid);
void perf_counters_close(struct counter_group *group);

/* The counts since the last reading; left alone if they would span lost samples. */
void perf_counters_take(struct counter_group *group, const struct counter_reading *reading, uint32_t *events);
/* Whether the group has been off the processor for much of its thread's recent running, as when another program wants
 * the counters too. Its clock then takes no samples either. */
bool perf_counters_are_starved(struct counter_group *group, int32_t tid);
