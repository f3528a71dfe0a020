/* Eight threads record at once, and the first thread submits for them. */
#include <stdlib.h>

#include "tests/game/passes/passes.h"

#define WORKERS 8

static struct worker {
	pthread_t thread;
	struct supply supply;
} workers[WORKERS];
static struct tape tapes[WORKERS];
static pthread_barrier_t meeting;
/* Written only while the workers wait. NULL ends the workers. */
static const struct frame *job;

static void *work(void *argument)
{
	struct worker *worker = argument;
	const size_t index = worker - workers;
	char name[32];

	snprintf(name, sizeof(name), "worker %zu", index + 1);
	for (pthread_barrier_wait(&meeting); job; pthread_barrier_wait(&meeting)) {
		struct tape *tape = &tapes[index];

		supply_turn(&worker->supply, job->number);
		*tape = tape_begin(&worker->supply);
		label_begin(job->stage, tape, "threads");
		label_begin(job->stage, tape, name);
		record_compute(job->stage, tape, index + 1);
		record_whole_pass(job->stage, tape, PASS_NAMED, 1);
		label_end(job->stage, tape);
		label_end(job->stage, tape);
		tape_end(tape);
		pthread_barrier_wait(&meeting);
	}
	return NULL;
}

static void start_workers(const struct kit_gpu *gpu)
{
	pthread_barrier_init(&meeting, NULL, WORKERS + 1);
	for (int i = 0; i < WORKERS; i++) {
		supply_init(&workers[i].supply, gpu);
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
			kit_exit(EXIT_FAILURE, "cannot start a thread");
	}
}

void play_threads(struct frame *frame)
{
	if (!workers[0].supply.pool)
		start_workers(frame->stage->gpu);
	job = frame;
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	job = NULL;
	tape_submit(frame, tapes, WORKERS);
}

void finish_threads(const struct stage *stage)
{
	(void)stage;
	if (!workers[0].supply.pool)
		return;
	pthread_barrier_wait(&meeting);
	for (int i = 0; i < WORKERS; i++) {
		pthread_join(workers[i].thread, NULL);
		supply_finish(&workers[i].supply);
	}
	pthread_barrier_destroy(&meeting);
}
