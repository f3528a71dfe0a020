/* The part of the session that all of its threads have in common. */
#pragma once

#include "recording/write/recording.h"
#include "session/requests.h"
#include "session/settings.h"

struct session_shared {
	/* These are constant once the threads run. */
	const struct frontend *frontend;
	struct run_info run;
	void (*on_exit)(void);
	void (*on_crash)(const struct crash *crash);
	/* From the environment, which is read once on the game's thread, since getenv is not safe beside a setenv. */
	char notify_path[PATH_MAX], sensors_root[PATH_MAX];

	struct thread_group threads;
	struct eventcount wakeup;   /* The session's thread sleeps on this. */
	_Atomic uint32_t swapchain; /* The one that the statistics follow. */
	/* For the HUD, as in struct gpu_status. The session's thread reads them after each picture, for the next. */
	_Atomic int64_t vram_used_bytes, vram_budget_bytes;
	_Atomic bool vram_counted;
	struct stack_table stacks; /* The profiler fills it. */
	struct request_queue requests;
	struct settings settings;
};
