/* Hardware counters, as members of the perf event group that a thread's sampling clock leads. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>

#include "core/input/sample.h"

/* The perf events for the first `count` values of enum cpu_event. */
struct counter_set {
	uint32_t type;
	uint64_t configs[CPU_EVENT_COUNT];
	size_t count;
};

/* A zeroed group is closed. */
struct counter_group {
	size_t count;
	int leader, members[CPU_EVENT_COUNT];
	uint64_t totals[CPU_EVENT_COUNT];
	bool has_gap; /* Samples were lost since the totals were taken. */
	int64_t checked_cpu_ns, checked_running_ns;
};

/* The layout in which the kernel gives a group's values, both from read() and inside a sample. */
#define COUNTER_READ_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING)
struct counter_reading {
	uint64_t count, running_ns, clock, totals[CPU_EVENT_COUNT];
};

extern const struct counter_set processor_counters;

/* Opens a close-on-exec event that counts only user code. Returns -1 with errno set on failure. */
int perf_open_event(struct perf_event_attr *attributes, int32_t tid, int leader);

/* Returns as many of the wanted counters as can count together. Records them in `sampling`, or why there are none. */
struct counter_set perf_counters_probe(const struct counter_set *wanted, struct sampling *sampling);

/* Opens all counters of the set, or none. On success the group owns the leader's descriptor. */
bool perf_counters_join(struct counter_group *group, const struct counter_set *set, int leader, int32_t tid);
void perf_counters_close(struct counter_group *group);

/* Fills `events` with the counts since the last reading. Leaves it unchanged if samples were lost in between. */
void perf_counters_take(struct counter_group *group, const struct counter_reading *reading, uint32_t *events);
/* Returns whether the group was descheduled for much of its thread's recent CPU time, as happens when another program
 * uses the counters too. The group's clock takes no samples during that time either. */
bool perf_counters_are_starved(struct counter_group *group, int32_t tid);
