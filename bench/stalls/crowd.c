/* Bystander threads. No frame waits for them, so blaming one is always wrong. */
#include <poll.h>
#include <unistd.h>

#include "bench/stalls/stalls.h"

static struct options crowd;
static atomic_bool stopping;
static pthread_t compiler;
static int silent_pipe[2];
static sem_t silent_semaphore;

static void *mix_audio(void *unused)
{
	for (;;) {
		kit_spin_for(100 * NS_PER_US);
		sleep_for(5 * NS_PER_MS);
	}
	return unused;
}

static void *stream(void *unused)
{
	uint64_t random = crowd.seed + 1;

	for (;;) {
		sleep_for(random_between(&random, 150, 600) * NS_PER_MS);
		file_stream_for(random_between(&random, 5, 40) * NS_PER_MS);
	}
	return unused;
}

static void *compile(void *gpu)
{
	uint64_t random = crowd.seed + 2;

	while (!stopping) {
		kit_compile_for(gpu, random_between(&random, 10, 80) * NS_PER_MS);
		for (int64_t naps = random_between(&random, 4, 14); naps > 0 && !stopping; naps--)
			sleep_for(100 * NS_PER_MS);
	}
	return NULL;
}

static void *poll_input(void *unused)
{
	for (;;)
		sleep_for(2 * NS_PER_MS);
	return unused;
}

static void *poll_network(void *unused)
{
	for (;;)
		interrupted(poll(&(struct pollfd){ .fd = silent_pipe[0], .events = POLLIN }, 1, 10));
	return unused;
}

static void *simulate(void *unused)
{
	for (;;) {
		kit_spin_for(3 * NS_PER_MS);
		if (crowd.noise == NOISE_LIGHT)
			sleep_for(14 * NS_PER_MS);
	}
	return unused;
}

static void *idle_on_condition(void *unused)
{
	struct link never;

	link_init(&never, LINK_CONDITION);
	link_wait(&never);
	return unused;
}

static void *idle_on_semaphore(void *unused)
{
	semaphore_wait(&silent_semaphore);
	return unused;
}

static void *idle_on_pipe(void *unused)
{
	pipe_read(silent_pipe[0], &(char){ 0 }, 1);
	return unused;
}

static void *idle_asleep(void *unused)
{
	uint64_t random = (uint64_t)gettid();

	for (;;)
		sleep_for(random_between(&random, 500, 3000) * NS_PER_MS);
	return unused;
}

void crowd_start(const struct options *options, struct kit_gpu *gpu)
{
	static void *(*const idlers[])(void *) = { idle_on_condition, idle_on_semaphore, idle_on_condition, idle_on_pipe,
		                                       idle_asleep };
	unsigned count = 1;

	crowd = *options;
	sem_init(&silent_semaphore, 0, 0);
	require(pipe(silent_pipe) == 0, "make a pipe");
	thread_spawn("audio", mix_audio, NULL);
	if (crowd.noise >= NOISE_BACKGROUND) {
		compiler = thread_spawn("shader-warmup", compile, gpu);
		thread_spawn("streaming", stream, NULL);
		thread_spawn("input", poll_input, NULL);
		thread_spawn("network", poll_network, NULL);
		count += 4;
	}
	if (crowd.noise >= NOISE_LIGHT) {
		thread_spawn("pathfinding", simulate, NULL);
		count++;
	}
	for (; count < crowd.bystanders; count++) {
		char name[THREAD_NAME_BYTES];

		snprintf(name, sizeof(name), "task-%u", count);
		thread_spawn(name, idlers[count % COUNT_OF(idlers)], NULL);
	}
}

void crowd_stop(void)
{
	stopping = true;
	if (crowd.noise >= NOISE_BACKGROUND)
		pthread_join(compiler, NULL);
}
