#include "session/writer/png_worker.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

#define DRAIN_NS (5 * NS_PER_S)

static void finish(struct png_worker *worker, const struct png_job *job)
{
	free(job->image.rgb);
	if (job->request)
		job->request->request.capture_number = job->number;
	request_complete(job->request, job->number ? REQUEST_DONE : REQUEST_FAILED);
	worker->unfinished--;
}

static void run_png_worker(void *context)
{
	struct png_worker *worker = context;

	for (uint32_t sequence = 0; !worker->threads->must_end || worker->unfinished;
	     sequence = eventcount_sequence(&worker->wakeup)) {
		for (struct png_job job; ring_pop(&worker->jobs, &job); finish(worker, &job))
			recording_add_capture_image(worker->recording, job.number, job.image.width, job.image.height,
			                            job.image.rgb);
		eventcount_wait(&worker->wakeup, sequence, EVENTCOUNT_FOREVER);
	}
}

static bool start_once(struct png_worker *worker)
{
	if (!worker->has_tried) {
		RING_INIT_ON(&worker->jobs, worker->storage);
		worker->has_thread =
			thread_start(worker->threads, "culprit-png", run_png_worker, worker, "the picture of a capture");
	}
	worker->has_tried = true;
	return worker->has_thread;
}

void png_worker_enqueue(struct png_worker *worker, const struct png_job *job)
{
	worker->unfinished++;
	if (!job->number || !job->image.rgb || !start_once(worker)) {
		finish(worker, job);
	} else if (ring_push(&worker->jobs, job)) {
		eventcount_notify(&worker->wakeup);
	} else {
		log_problem("capture %d has no picture: those before it are still being compressed", job->number);
		finish(worker, job);
	}
}

void png_worker_drain(const struct png_worker *worker)
{
	for (int64_t deadline_ns = clock_now_ns() + DRAIN_NS; worker->unfinished && clock_now_ns() < deadline_ns;)
		usleep(1000);
}
