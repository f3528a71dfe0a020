/* The main window, its log, and the cues. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/game/unruly/unruly.h"

#define SIDE_WIDTH 200
#define SIDE_HEIGHT 150

struct stage stage;

int keep(int descriptor)
{
	int kept = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_KEPT_DESCRIPTOR);

	if (kept < 0)
		kit_exit(EXIT_FAILURE, "cannot keep a descriptor: %m");
	close(descriptor);
	return kept;
}

void stage_init(char **arguments)
{
	stage = (struct stage){
		.arguments = arguments,
		.count = strtoul(arguments[2], NULL, 10),
		.seed = strtoul(arguments[3], NULL, 10),
		.home = keep(open(".", O_PATH | O_CLOEXEC)),
		.log = keep(open("presents.jsonl", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)),
		.pace_ns = PACE_NS,
	};
}

struct kit_gpu *gpu_create(const struct kit_gpu *instance_of)
{
	return kit_gpu_create(&(struct kit_gpu_options){
		.name = "unruly", .api_minor = 1, .no_shaders = has_word("no-shaders"), .instance_of = instance_of });
}

struct kit_window *side_window_create(struct kit_gpu *gpu, unsigned place)
{
	struct kit_window_options options = { "side",      (int)place * SIDE_WIDTH, HEIGHT, SIDE_WIDTH,
		                                  SIDE_HEIGHT, .background = 0x996633 };

	return kit_window_create(gpu, &options);
}

void stage_open(void)
{
	struct kit_window_options options = { "unruly", .width = WIDTH, .height = HEIGHT, .background = 0x336699 };

	stage.gpu = gpu_create(NULL);
	stage.window = kit_window_create(stage.gpu, &options);
}

void stage_close(void)
{
	kit_window_destroy(stage.window);
	kit_gpu_destroy(stage.gpu);
}

void present(unsigned frames)
{
	while (frames-- > 0) {
		int64_t before_ns = stage.presented_ns;

		kit_draw(stage.window, &(struct kit_frame){ 0 });
		kit_sleep_for(before_ns + stage.pace_ns - clock_now_ns());
		stage.presented_ns = kit_present(&stage.window, 1);
		if (++stage.presents == 1)
			dprintf(stage.log, "{\"frame\":1}\n");
		else
			dprintf(stage.log, "{\"frame\":%u,\"ns\":%" PRId64 "}\n", stage.presents, stage.presented_ns - before_ns);
	}
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, argument) != 0)
		kit_exit(EXIT_FAILURE, "cannot start a thread");
	return thread;
}

void present_beside(void *(*run)(void *), void *argument)
{
	for (pthread_t thread = start_thread(run, argument); pthread_tryjoin_np(thread, NULL) != 0;)
		present(1);
}

unsigned draw_below(unsigned limit)
{
	static _Atomic uint64_t draws;
	uint64_t mixed = (++draws + ((uint64_t)stage.seed << 32)) * UINT64_C(0x9E3779B97F4A7C15);

	mixed = (mixed ^ mixed >> 31) * UINT64_C(0xD6E8FEB86659FD93);
	return (unsigned)(mixed >> 32) % limit;
}

bool has_word(const char *word)
{
	for (char **each = stage.arguments + 4; *each; each++)
		if (strcmp(*each, word) == 0)
			return true;
	return false;
}

bool has_cue(const char *name)
{
	return faccessat(stage.home, name, F_OK, 0) == 0;
}

void give_cue(const char *name, unsigned number)
{
	int file = openat(stage.home, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (dprintf(file, "%u\n", number) < 0)
		kit_exit(EXIT_FAILURE, "cannot write %s: %m", name);
	close(file);
}
