/* Finds the thread that held up a waiting frame, however many hand-offs away it is. */
#pragma once

#include "core/blame/evidence.h"

enum wait_kind {
	WAIT_BLOCKED,  /* On a condition, a semaphore or a pipe: certainly a wait. */
	WAIT_POLLING,  /* Naps or yields: probably a wait. */
	WAIT_SPINNING, /* Plain running, which is a wait only if another frame thread was clearly stalled meanwhile. */
};

struct suspect {
	struct thread_state *thread;  /* NULL if there is none. */
	struct activity_times growth; /* What the thread did beyond its baseline. */
	float growth_ns;
};

struct wait {
	enum wait_kind kind;
	float ns; /* The time to be explained. */
	int64_t usual_frame_ns;
	const struct thread_state *cleared; /* A thread to skip, or NULL. */
	bool gpu_was_idle;                  /* If so, a thread that waited for the GPU explains nothing. */
};

struct suspect suspects_find(const struct evidence *evidence, const struct wait *wait);

/* Returns true if the thread waits by yielding. Its time off the processor is then not preemption. */
bool suspects_yields(const struct thread_state *thread);

/* Returns the driver thread that most exceeded its baseline. Adds all driver threads' extra running to `all_ran_ns`. */
struct suspect suspects_find_in_driver(const struct evidence *evidence, int64_t usual_frame_ns, float *all_ran_ns);
