/* Records draws on several threads at once, and prints the CPU time that a draw takes. The draws are never submitted,
 * so they need no pipeline. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/costs/counting.h"
#include "tests/game/kit/internal.h"

#define THREADS_MAX 64
#define DRAWS_A_BUFFER 2000

struct recorder {
	pthread_t thread;
	int64_t cpu_ns;
};

static struct kit_gpu *gpu;
static pthread_barrier_t start;
static long buffers;

/* callgrind counts only the instructions inside this function. */
static __attribute__((noinline)) void record_draws(PFN_vkCmdDraw draw, VkCommandBuffer commands)
{
	for (int i = 0; i < DRAWS_A_BUFFER; i++)
		draw(commands, 3, 1, 0, 0);
}

static void *record(void *argument)
{
	struct recorder *recorder = argument;
	PFN_vkCmdDraw draw = (PFN_vkCmdDraw)vkGetDeviceProcAddr(gpu->device, "vkCmdDraw");
	VkCommandBuffer commands;
	VkCommandPool pool = kit_pool_create(gpu, &commands, 1);

	pthread_barrier_wait(&start);
	for (long i = 0; i < buffers; i++) {
		kit_commands_begin(commands);
		recorder->cpu_ns -= clock_thread_cpu_ns();
		record_draws(draw, commands);
		recorder->cpu_ns += clock_thread_cpu_ns();
		CHECK(vkEndCommandBuffer(commands));
	}
	vkDestroyCommandPool(gpu->device, pool, NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	static struct recorder recorders[THREADS_MAX];
	long threads = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
	int64_t cpu_ns = 0;

	buffers = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	if (threads <= 0 || threads > THREADS_MAX || buffers <= 0)
		kit_exit(2, "usage: draws THREADS BUFFERS_EACH");
	gpu = kit_gpu_create(&(struct kit_gpu_options){ .name = "draws", .api_minor = 1 });
	CALLGRIND_START_INSTRUMENTATION;
	pthread_barrier_init(&start, NULL, threads);
	for (long i = 0; i < threads; i++)
		if (pthread_create(&recorders[i].thread, NULL, record, &recorders[i]) != 0)
			kit_exit(1, "cannot start a thread");
	for (long i = 0; i < threads; i++) {
		pthread_join(recorders[i].thread, NULL);
		cpu_ns += recorders[i].cpu_ns;
	}

	long draws = threads * buffers * DRAWS_A_BUFFER;

	printf("figure draws %ld\nfigure draw_ns %f\n", draws, (double)cpu_ns / (double)draws);
	kit_gpu_destroy(gpu);
	return 0;
}
