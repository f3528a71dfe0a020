#include "layer/darkroom.h"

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
static struct bell job_bell, finished_bell;
static _Atomic uint32_t begun, finished_count;
static _Atomic int last_number;

static void finish(const struct job *job)
{
	free(job->image.rgb);
	last_number = job->number;
	finished_count++;
	bell_ring(&finished_bell);
}

static void run_darkroom(void)
{
	for (;;) {
		uint32_t rings = bell_rings(&job_bell);

		for (struct job job; ring_pop(&jobs, &job); finish(&job))
			recording_add_capture_image(job.recording, job.number, job.image.width, job.image.height, job.image.rgb);
		bell_wait(&job_bell, rings, BELL_FOREVER);
	}
}

static bool is_open(void)
{
	static bool tried, started;

	if (!tried) {
		RING_INIT_ON(&jobs, storage);
		started = thread_start("culprit-png", run_darkroom, "the picture of a capture");
	}
	tried = true;
	return started;
}

void darkroom_develop(struct recording *recording, int number, const struct capture_image *image)
{
	struct job job = { recording, number, *image };

	begun++;
	if (!number || !image->rgb || !is_open()) {
		finish(&job);
	} else if (ring_push(&jobs, &job)) {
		bell_ring(&job_bell);
	} else {
		log_problem("capture %d has no picture: those before it are still being compressed", number);
		finish(&job);
	}
}

uint32_t darkroom_finished(void)
{
	return finished_count;
}

int darkroom_last_number(void)
{
	return last_number;
}

bool darkroom_await(uint32_t finished, int64_t deadline_ns)
{
	for (uint32_t rings = bell_rings(&finished_bell); finished_count <= finished; rings = bell_rings(&finished_bell)) {
		if (clock_now_ns() >= deadline_ns)
			return false;
		bell_wait(&finished_bell, rings, deadline_ns);
	}
	return true;
}

void darkroom_drain(int64_t deadline_ns)
{
	if (begun)
		darkroom_await(begun - 1, deadline_ns);
}
