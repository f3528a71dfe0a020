/* Follows the wait: finds the thread that a waiting frame was held by, however many hand-offs away. */
#pragma once

#include "core/blame/evidence.h"

enum wait_kind {
	WAIT_BLOCKED,  /* On a condition, a semaphore, a pipe: someone ended it. */
	WAIT_POLLING,  /* Naps or yields: probably a wait. */
	WAIT_SPINNING, /* Plain running, which is a wait only if another frame thread was clearly stalled meanwhile. */
};

struct suspect {
	struct thread_state *thread;  /* NULL if there is none. */
	struct activity_times growth; /* What it did beyond its habits. */
	float growth_ns;
};

struct wait {
	enum wait_kind kind;
	float ns; /* What is to be explained. */
	int64_t usual_frame_ns;
	const struct thread_state *cleared; /* A thread to pass over; may be NULL. */
	bool gpu_was_idle;                  /* So a thread that waited for it explains nothing. */
};

struct suspect suspects_find(const struct evidence *evidence, const struct wait *wait);

/* Whether the thread waits by yielding. Its time without a processor is then no sign of being kept from one. */
bool suspects_yields(const struct thread_state *thread);

/* The driver's own thread that did most beyond its habits in the frame. Adds up how much longer they all ran. */
struct suspect suspects_find_in_driver(const struct evidence *evidence, int64_t usual_frame_ns, float *all_ran_ns);
