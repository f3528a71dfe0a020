#include "cli/commands/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"

#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

static struct child_end not_started(const char *command, int error)
{
	log_problem("cannot run %s: %s", command, strerror(error));
	if (error == ENOENT && command[strcspn(command, "=/")] == '=')
		log_problem("a variable goes before `culprit`, and an option of Culprit's after -o");
	return (struct child_end){ .wait_status = W_EXITCODE(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, 0) };
}

/* The terminal sends Ctrl-C and Ctrl-\ to the whole process group. A second copy could make a game skip its cleanup. */
static bool reached_child_too(const siginfo_t *signal)
{
	return signal->si_code == SI_KERNEL && (signal->si_signo == SIGINT || signal->si_signo == SIGQUIT);
}

static int wait_and_forward(pid_t child, const sigset_t *blocked)
{
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		siginfo_t signal;

		if (sigwaitinfo(blocked, &signal) > 0 && signal.si_signo != SIGCHLD && !reached_child_too(&signal))
			kill(child, signal.si_signo);
	}
	return status;
}

/* Unlike posix_spawnp, execvp also runs a launcher script that lacks a #! line. */
static _Noreturn void exec_command(char **argv, int error_pipe)
{
	execvp(argv[0], argv);

	int error = errno;

	_exit(write(error_pipe, &error, sizeof(error)) < 0 ? EXIT_CANNOT_EXECUTE : EXIT_NOT_FOUND);
}

struct child_end child_run(char **argv)
{
	static const int signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	sigset_t blocked, mask_before;
	int error_pipe[2], error = 0;

	if (pipe2(error_pipe, O_CLOEXEC) != 0)
		return not_started(argv[0], errno);
	sigemptyset(&blocked);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		sigaddset(&blocked, signals[i]);
	sigprocmask(SIG_BLOCK, &blocked, &mask_before);

	/* If SIGCHLD were left ignored, the command's status would be thrown away. */
	sighandler_t on_child_before = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();

	if (child == 0) {
		signal(SIGCHLD, on_child_before);
		sigprocmask(SIG_SETMASK, &mask_before, NULL);
		exec_command(argv, error_pipe[1]);
	}
	if (child < 0)
		error = errno;
	signal(SIGPIPE, SIG_IGN); /* A closed stderr must not change the exit status. */
	close(error_pipe[1]);

	bool started = child > 0 && read(error_pipe[0], &error, sizeof(error)) <= 0;
	int status = child > 0 ? wait_and_forward(child, &blocked) : 0;

	close(error_pipe[0]);
	return started ? (struct child_end){ .started = true, .pid = child, .wait_status = status }
	               : not_started(argv[0], error);
}

_Noreturn void child_exit_alike(struct child_end end)
{
	if (!WIFSIGNALED(end.wait_status))
		exit(WEXITSTATUS(end.wait_status));

	int fatal = WTERMSIG(end.wait_status);
	sigset_t only;

	/* A limit on the core's size would not hold where dumps are piped to a program. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(fatal, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, fatal);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	kill(getpid(), fatal);
	exit(128 + fatal); /* The first process of a container cannot be killed by its own signal. */
}
