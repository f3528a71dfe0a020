/* The test game: its devices and threads. `game --help` lists what it can do. */
#include <err.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/units.h"
#include "tests/game/crash.h"
#include "tests/game/play.h"
#include "tests/game/tell.h"

#define NOBODY 65534

#define CHORES_BETWEEN_COMPILES 50

static atomic_bool asked_to_quit;
static atomic_bool round_over;

static void on_quit_signal(int number)
{
	(void)number;
	asked_to_quit = true;
}

static void *play_beside(void *player)
{
	player_play(player);
	return NULL;
}

static void *do_chores(void *gpu)
{
	for (unsigned i = 0; !round_over; i++) {
		if (i % CHORES_BETWEEN_COMPILES == 0)
			kit_compile_for(gpu, 0);
		kit_allocate_for(gpu, 0);
		kit_compute_for(gpu, 1);
		kit_sleep_for(2 * NS_PER_MS);
	}
	return NULL;
}

static pthread_t start_thread(const char *name, void *(*run)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, argument) != 0)
		errx(EXIT_FAILURE, "cannot start a thread");
	pthread_setname_np(thread, name);
	return thread;
}

static void play_together(const struct options *options, struct player *players, unsigned player_count)
{
	pthread_t threads[GPUS_MAX + THREADS_MAX];
	size_t thread_count = 0;

	round_over = false;
	for (unsigned i = 1; i < player_count; i++)
		threads[thread_count++] = start_thread("side player", play_beside, &players[i]);
	for (unsigned i = 0; i < options->threads; i++)
		threads[thread_count++] = start_thread("chores", do_chores, players[0].gpu);
	player_play(&players[0]);
	round_over = true;
	for (size_t i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
}

static void play_round(const struct options *options, FILE *log)
{
	struct player players[GPUS_MAX] = { 0 };
	unsigned count = options->instances * options->devices;

	for (unsigned i = 0; i < count; i++) {
		struct kit_gpu_options gpu = options->gpu;

		gpu.instance_of = i % options->devices > 0 ? players[i - 1].gpu : NULL;
		players[i] = (struct player){
			.options = options,
			.gpu = kit_gpu_create(&gpu),
			.index = i,
			.log = i == 0 ? log : NULL,
			.stop = i == 0 ? &asked_to_quit : &round_over,
		};
		player_open_windows(&players[i]);
	}
	if (options->hazard)
		kit_make_hazard(players[0].gpu);
	play_together(options, players, count);
	if (options->no_teardown)
		(options->terminates ? _exit : exit)(EXIT_SUCCESS);
	while (count-- > 0) {
		player_close_windows(&players[count]);
		kit_gpu_destroy(players[count].gpu);
	}
}

int main(int argc, char **argv)
{
	const struct options options = options_parse(argc, argv);
	FILE *log = NULL;

	/* The files of /proc then belong to root, so root has to take another file-system uid to lose access to them. */
	if (options.non_dumpable && (prctl(PR_SET_DUMPABLE, 0) != 0 || (geteuid() == 0 && setfsuid(NOBODY) < 0)))
		err(EXIT_FAILURE, "cannot become non-dumpable");
	if (options.setlocale && !setlocale(LC_ALL, ""))
		errx(EXIT_FAILURE, "the environment's locale is not installed");
	if (options.log_path) {
		log = fopen(options.log_path, "we");
		if (!log)
			err(EXIT_FAILURE, "%s", options.log_path);
	}
	if (options.outlives_loss)
		kit_outlive_loss();
	signal(SIGTERM, on_quit_signal);
	signal(SIGINT, on_quit_signal);
	crash_at_frame(&options, 0);
	tell_outside_vulkan(&options, "before Vulkan");
	for (unsigned i = 0; i < options.rounds && !asked_to_quit; i++)
		play_round(&options, log);
	tell_outside_vulkan(&options, "after Vulkan");
	if (log)
		fclose(log);
	if (options.terminates)
		_exit(EXIT_SUCCESS);
	return EXIT_SUCCESS;
}
