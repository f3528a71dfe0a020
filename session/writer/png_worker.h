/* The thread culprit-png, which compresses a capture's picture. At 4K that takes seconds, which the other files cannot
 * wait. The writer starts it at the first capture, so it shares the writer's descriptors. */
#pragma once

#include "base/ring.h"
#include "session/shared.h"

/* The last step of a capture. */
struct png_job {
	struct capture_image image;      /* Its pixels may be NULL. */
	struct pending_request *request; /* May be NULL. */
	int number;                      /* The capture's; 0 if it failed. */
};

/* Starts zeroed. */
struct png_worker {
	struct thread_group *threads;
	struct recording *recording;
	bool has_tried, has_thread;
	struct eventcount wakeup;
	_Atomic uint32_t unfinished;
	struct ring jobs;
	struct png_job storage[4];
};

/* The writer. Takes the pixels, and sees to the request's completion. */
void png_worker_enqueue(struct png_worker *worker, const struct png_job *job);
/* Any thread. Returns when no picture waits, or after a few seconds. */
void png_worker_drain(const struct png_worker *worker);
