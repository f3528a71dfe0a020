/* What the analysis knows about one thread. Starts zeroed. */
#pragma once

#include "core/blame/timeline.h"
#include "core/input/call.h"
#include "core/input/classify.h"

#define WAIT_SITES_MAX 4

/* A file or a lock that the thread was seen at, from its first sighting to its last. */
struct wait_site {
	struct interval seen;
	struct wait_state where;
};

/* What the thread does in ordinary frames; habits.h learns it. */
struct baseline {
	struct activity_times shares;
	float learnt_ns; /* How much time the shares stand on, up to a few seconds. */
	int64_t learnt_until_ns;
	float timeslices, frames; /* Lately, over the same time. */
	float timeslices_in_frame;
	bool is_frame_thread;
	/* The share of recent frames in which it submitted or presented. Being blamed for a stall sets it to 1. */
	float trust;
	uint64_t trust_presents; /* How many presents that takes in. */
	unsigned submits_in_frame;
	bool is_trusted; /* That share is high, so it is part of the frames' work however it behaves. */
};

struct thread_state {
	int32_t tid;
	enum thread_owner owner;
	bool ended, has_called;
	struct classifier classifier;
	/* The last look, where the timeline ends. */
	int64_t at_ns, cpu_ns;
	int activity;
	int processor;
	uint64_t presents;
	struct timeline timeline;

	int64_t delay_counted_ns; /* Of a wait for a processor that the kernel has yet to report. */
	int64_t last_ran_ns;
	int64_t still_blocked_ns; /* When a look last checked that it had not been woken. */
	float usual_sleep_ns;
	struct activity_times waits_seen; /* How often it was seen in each kind of wait, lately. */
	struct baseline baseline;
	char name[THREAD_NAME_BYTES];
	struct wait_site wait_sites[WAIT_SITES_MAX];
};
