#include "cli/doctor/trial_child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIMEOUT_S 20

static _Noreturn void run_child(const char *program, const char *expected_layer, int answer)
{
	dup2(answer, STDOUT_FILENO);
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	setenv("CULPRIT", "1", 1);
	unsetenv("DISABLE_CULPRIT");
	alarm(TIMEOUT_S);
	if (!program)
		_exit(trial_report(expected_layer));
	execl(program, program, expected_layer, NULL);
	_exit(EXIT_FAILURE);
}

bool trial_in_child(const char *program, const char *expected_layer, struct trial *trial, struct text *problem)
{
	int answer = memfd_create("trial", MFD_CLOEXEC), status = 0;

	*trial = (struct trial){ 0 };
	fflush(stdout);

	pid_t child = answer < 0 ? -1 : fork();

	if (child == 0)
		run_child(program, expected_layer, answer);
	if (child < 0) {
		text_format(problem, "could not be started (%s)", strerror(errno));
		if (answer >= 0)
			close(answer);
		return false;
	}
	waitpid(child, &status, 0);

	bool answered = pread(answer, trial, sizeof(*trial), 0) == (ssize_t)sizeof(*trial);

	close(answer);
	if (answered)
		return true;
	if (!WIFSIGNALED(status))
		text_add(problem, "ended without an answer");
	else if (WTERMSIG(status) == SIGALRM)
		text_format(problem, "hung for %d s", TIMEOUT_S);
	else
		text_format(problem, "was ended by a signal (%s)", strsignal(WTERMSIG(status)));
	return false;
}
