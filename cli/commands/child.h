/* Runs a command as if nothing stood between it and the caller's shell. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct child_end {
	bool started;
	pid_t pid;
	int wait_status; /* If it did not start: an exit with 127 or 126, as in a shell. The reason has been logged. */
};

/* Returns when the command has ended. Until then, signals that would end this process go to the command. They stay
 * blocked afterwards, so that what this process still has to say is not cut short. */
struct child_end child_run(char **argv);
/* Ends this process in the same way, but never with a core dump. */
_Noreturn void child_exit_alike(struct child_end end);
