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
	/* Copied from the environment on the game's thread, since getenv is not safe beside a concurrent setenv. */
	char notify_path[PATH_MAX], sensors_root[PATH_MAX];

	struct thread_group threads;
	struct eventcount wakeup;   /* The session thread sleeps on this. */
	_Atomic uint32_t swapchain; /* The serial number of the swapchain that the statistics follow. */
	/* As in struct gpu_status. The session thread updates these after each picture of the HUD, for the next picture. */
	_Atomic int64_t vram_used_bytes, vram_budget_bytes;
	_Atomic bool vram_counted;
	struct stack_table stacks; /* Filled by the profiler. */
	struct request_queue requests;
	struct settings settings;
};
