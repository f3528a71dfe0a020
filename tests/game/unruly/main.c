/* The list of acts, and the order of a run. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/game/unruly/unruly.h"

static const struct act {
	const char *name;
	void (*prepare)(void); /* Called just before the first present. */
	void (*run)(void);
	const char *help;
} acts[] = {
	{ "plain", NULL, NULL, "only presents" },
	{ "rebuilds", NULL, act_rebuilds, "rebuilds its swapchain with frames in flight" },
	{ "sizes", NULL, act_sizes, "shrinks to a few pixels; with `minimises` and the mock, to none" },
	{ "rounds", NULL, act_rounds, "destroys and creates its instance and device" },
	{ "windows", NULL, act_windows, "presents on four more threads; with `devices`, each has its own device" },
	{ "threads", NULL, act_threads,
	  "starts and ends threads, then stalls on a new one in the frame of the cue `stall`" },
	{ "soak", NULL, act_soak, "presents as fast as it can" },
	{ "forks", prepare_forks, act_forks, "forks from two threads; some children stay a while, or use Vulkan afresh" },
	{ "execs", NULL, act_execs, "starts programs, and then becomes itself again" },
	{ "heir", NULL, NULL, "is such a program" },
	{ "exits", prepare_exits, act_exits,
	  "exits from another thread while it presents; with `abruptly`, by _exit in a handler; takes `no-shaders`" },
	{ "retires", NULL, act_retires, "ends its main thread first, and then its last" },
	{ "hangs-up", NULL, act_hangs_up, "gives the cue `hung-up` and exits, destroying nothing" },
	{ "descriptors", prepare_descriptors, act_descriptors,
	  "closes and reuses descriptors until the cue `enough`; takes `old-kernel`, `early` and `no-stderr`" },
	{ "surroundings", prepare_surroundings, act_surroundings, "changes folder and locale until the cue `enough`" },
};

static atomic_bool asked_to_quit;

static void on_quit_signal(__attribute__((unused)) int number)
{
	asked_to_quit = true;
}

static const struct act *choose_act(int argc, char **argv)
{
	for (size_t i = 0; argc >= 4 && i < COUNT_OF(acts); i++)
		if (strcmp(argv[1], acts[i].name) == 0)
			return &acts[i];
	fputs("usage: unruly ACT COUNT SEED [WORD...]\n"
	      "Presents until the file `go` is there, acts, makes the file `done`, and presents until SIGTERM.\n",
	      stderr);
	for (size_t i = 0; i < COUNT_OF(acts); i++)
		fprintf(stderr, "  %-13s %s\n", acts[i].name, acts[i].help);
	exit(2);
}

int main(int argc, char **argv)
{
	const struct act *act = choose_act(argc, argv);
	bool is_heir = strcmp(act->name, "heir") == 0;

	if (is_heir || act->run == act_execs)
		check_inheritance();
	if (is_heir)
		return EXIT_SUCCESS;
	signal(SIGTERM, on_quit_signal);
	stage_init(argv);
	stage_open();
	if (act->prepare)
		act->prepare();
	do
		present(1);
	while (!has_cue("go") && !asked_to_quit);
	if (act->run)
		act->run();
	give_cue("done", stage.presents);
	while (!asked_to_quit)
		present(1);
	stage_close();
	return EXIT_SUCCESS;
}
