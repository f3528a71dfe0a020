/* The game's worker threads: a job pool, a loader, and threads that are created for one task. */
#include "bench/stalls/stalls.h"

#define WORKERS 3
#define JOBS 6
#define JOB_NS (150 * NS_PER_US)

static struct {
	pthread_mutex_t mutex;
	pthread_cond_t queued, done;
	unsigned waiting, unfinished;
	struct stall *stall;
} pool = { .mutex = PTHREAD_MUTEX_INITIALIZER, .queued = PTHREAD_COND_INITIALIZER, .done = PTHREAD_COND_INITIALIZER };

static struct {
	struct link asked, done;
	struct stall *stall;
} loader;

static void *run_worker(void *unused)
{
	pthread_mutex_lock(&pool.mutex);
	for (;;) {
		while (pool.waiting == 0)
			pthread_cond_wait(&pool.queued, &pool.mutex);
		struct stall *stall = --pool.waiting == JOBS / 2 ? pool.stall : NULL;

		pthread_mutex_unlock(&pool.mutex);
		kit_spin_for(JOB_NS);
		if (stall)
			stall_run(stall);
		pthread_mutex_lock(&pool.mutex);
		if (--pool.unfinished == 0)
			pthread_cond_signal(&pool.done);
	}
	return unused;
}

static void *run_loader(void *unused)
{
	for (;;) {
		link_wait(&loader.asked);
		stall_run(loader.stall);
		link_post(&loader.done);
	}
	return unused;
}

static void *run_task(void *stall)
{
	stall_run(stall);
	return NULL;
}

void workers_start(const struct options *options)
{
	for (int i = 0; i < WORKERS && options->places & 1U << PLACE_POOL; i++) {
		char name[THREAD_NAME_BYTES];

		snprintf(name, sizeof(name), "worker-%d", i);
		thread_spawn(name, run_worker, NULL);
	}
	/* Even a game that spins between its frame threads lets an idle loader block. */
	link_init(&loader.asked, options->link < LINK_YIELD ? options->link : LINK_CONDITION);
	link_init(&loader.done, options->link);
	thread_spawn("loader", run_loader, NULL);
}

void workers_run_jobs(struct stall *stall)
{
	pthread_mutex_lock(&pool.mutex);
	pool.waiting = pool.unfinished = JOBS;
	pool.stall = stall;
	pthread_cond_broadcast(&pool.queued);
	while (pool.unfinished > 0)
		pthread_cond_wait(&pool.done, &pool.mutex);
	pthread_mutex_unlock(&pool.mutex);
}

void workers_run_on_new_thread(struct stall *stall)
{
	pthread_join(thread_spawn("async-task", run_task, stall), NULL);
}

void workers_run_on_loader(struct stall *stall)
{
	loader.stall = stall;
	link_post(&loader.asked);
	link_wait(&loader.done);
}
