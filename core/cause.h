/* What can hold a frame up. The names are part of the recording format; docs/causes.md explains each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum cause {
	CAUSE_PIPELINE,
	CAUSE_RESOURCE,
	CAUSE_GPU,
	CAUSE_SUBMIT,
	CAUSE_PRESENT,
	CAUSE_SWAPCHAIN,
	CAUSE_PACING,
	CAUSE_CPU,
	CAUSE_FILE,
	CAUSE_PAGING,
	CAUSE_LOCK,
	CAUSE_SLEEP,
	CAUSE_HANDOFF,
	CAUSE_PREEMPTED,
	CAUSE_STOPPED,
	CAUSE_OVERLAY,
	CAUSE_UNATTRIBUTED,
	CAUSE_COUNT,
};

/* A stretch of time split among the causes, with none of it counted twice. */
struct parts {
	int64_t ns[CAUSE_COUNT];
};

/* What limits the frame rate. */
enum bound {
	BOUND_UNKNOWN, /* No frame has been judged. */
	BOUND_PACE,
	BOUND_GPU,
	BOUND_CPU,
};

const char *cause_name(enum cause cause);
bool cause_from_name(const char *name, enum cause *cause);

/* NULL for BOUND_UNKNOWN. */
const char *bound_name(enum bound bound);
enum bound bound_from_name(const char *name);

/* Of BOUND_PACE: CAUSE_PACING for Culprit's limiter, CAUSE_PRESENT for the display, or CAUSE_SLEEP for the game. */
enum cause parts_pacer(const struct parts *parts);
/* CAUSE_UNATTRIBUTED if all are empty. */
enum cause parts_largest(const struct parts *parts);
void parts_add(struct parts *sum, const struct parts *more);
int64_t parts_total_ns(const struct parts *parts);
