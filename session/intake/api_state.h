/* The state that api.c keeps for the game's calls to culprit.h. */
#pragma once

#include <pthread.h>

#include "core/zones/zones.h"
#include "session/intake/api_notes.h"
#include "session/intake/api_sizes.h"

#define OPEN_ZONE_NAME_BYTES 64

struct open_zone {
	int64_t start_ns;
	struct thread_meters at_start;
	char name[OPEN_ZONE_NAME_BYTES];
};

/* The state of one game thread that calls culprit.h. */
struct caller {
	_Atomic bool is_in_use;
	int32_t tid;
	uint64_t depth;      /* Zones past ZONE_DEPTH_MAX are counted only, so that their ends close no other. */
	uint32_t sent_depth; /* How many of the open zones have been sent to the analyzer. */
	uint32_t dropped;
	int64_t edge_ns; /* When a zone last opened or closed. */
	struct thread_meters meters;
	struct open_zone zones[ZONE_DEPTH_MAX];
};

/* Starts zeroed. */
struct api_state {
	/* Not _Thread_local: in a library that is loaded late, that allocates on each thread's first use. */
	pthread_key_t caller_key;
	_Atomic bool has_key;
	_Atomic bool wants_gpu_time; /* Set once the game has asked for the GPU time. */
	_Atomic bool has_gpu_time;
	_Atomic int64_t gpu_busy_ns; /* In the latest timed frame. */
	struct api_sizes sizes;
	struct api_notes notes;
	struct caller callers[ZONE_THREADS_MAX];
};
