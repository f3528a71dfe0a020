/* Runs a command as if nothing stood between it and the caller's shell. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct child_end {
	bool started;
	pid_t pid;
	int wait_status; /* If the command did not start, the reason was logged, and this is 127 or 126 as in a shell. */
};

/* Returns when the command has ended. Until then, signals that would end this process are forwarded to the command.
 * They stay blocked afterwards, so that the summary is printed whole. */
struct child_end child_run(char **argv);
/* Ends this process with the command's exit status or signal, but never with a core dump. */
_Noreturn void child_exit_alike(struct child_end end);
