#include "session/writer/png_worker.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/thread.h"

struct job {
	struct recording *recording;
	int number;
	struct capture_image image;
};

static struct job storage[4];
static struct ring jobs;
static struct eventcount job_wakeup, finished_wakeup;
static _Atomic uint32_t begun, finished_count;
static _Atomic int last_number;

static void finish(const struct job *job)
{
	free(job->image.rgb);
	last_number = job->number;
	finished_count++;
	eventcount_notify(&finished_wakeup);
}

static void run_png_worker(void)
{
	for (;;) {
		uint32_t rings = eventcount_sequence(&job_wakeup);

		for (struct job job; ring_pop(&jobs, &job); finish(&job))
			recording_add_capture_image(job.recording, job.number, job.image.width, job.image.height, job.image.rgb);
		eventcount_wait(&job_wakeup, rings, EVENTCOUNT_FOREVER);
	}
}

static bool is_open(void)
{
	static bool tried, started;

	if (!tried) {
		RING_INIT_ON(&jobs, storage);
		started = thread_start("culprit-png", run_png_worker, "the picture of a capture");
	}
	tried = true;
	return started;
}

void png_worker_enqueue(struct recording *recording, int number, const struct capture_image *image)
{
	struct job job = { recording, number, *image };

	begun++;
	if (!number || !image->rgb || !is_open()) {
		finish(&job);
	} else if (ring_push(&jobs, &job)) {
		eventcount_notify(&job_wakeup);
	} else {
		log_problem("capture %d has no picture: those before it are still being compressed", number);
		finish(&job);
	}
}

uint32_t png_worker_finished(void)
{
	return finished_count;
}

int png_worker_last_number(void)
{
	return last_number;
}

bool png_worker_await(uint32_t finished, int64_t deadline_ns)
{
	for (uint32_t rings = eventcount_sequence(&finished_wakeup); finished_count <= finished;
	     rings = eventcount_sequence(&finished_wakeup)) {
		if (clock_now_ns() >= deadline_ns)
			return false;
		eventcount_wait(&finished_wakeup, rings, deadline_ns);
	}
	return true;
}

void png_worker_drain(int64_t deadline_ns)
{
	if (begun)
		png_worker_await(begun - 1, deadline_ns);
}
