/* Changes what all threads of a process share: the working folder and the locale. */
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/game/unruly/unruly.h"

static void go_to(const char *folder)
{
	if (fchdir(stage.home) != 0 || chdir(folder) != 0)
		kit_exit(EXIT_FAILURE, "cannot go to %s: %m", folder);
}

void prepare_surroundings(void)
{
	go_to("elsewhere");
}

/* The game ends up in the environment's locale, and in a folder other than the one it started in. */
void act_surroundings(void)
{
	for (unsigned done = 0; done < stage.count || !has_cue("enough"); done++) {
		if (chdir(draw_below(2) ? "/" : "/proc") != 0 || !setlocale(LC_ALL, "C") || !setlocale(LC_ALL, ""))
			kit_exit(EXIT_FAILURE, "cannot change the folder or the locale");
		if (draw_below(2))
			go_to("elsewhere");
		if (done == 0)
			give_cue("begun", 0);
		present(1);
	}
}
