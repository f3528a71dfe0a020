/* The thread culprit-png, which compresses a capture's picture. At 4K that takes seconds, too long to hold up the other
 * files. The writer starts the thread at the first capture, so it shares the writer's descriptors. */
#pragma once

#include "base/ring.h"
#include "session/shared.h"

/* The last step of a capture. */
struct png_job {
	struct capture_image image;      /* Its pixels may be NULL. */
	struct pending_request *request; /* May be NULL. */
	int number;                      /* The capture's number, or 0 if the capture failed. */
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

/* Writer thread only. Takes ownership of the pixels, and completes the request once they are saved or dropped. */
void png_worker_enqueue(struct png_worker *worker, const struct png_job *job);
/* Any thread. Waits until all pictures are saved, for a few seconds at most. */
void png_worker_drain(const struct png_worker *worker);
