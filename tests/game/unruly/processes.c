/* Forks, new programs, and ways to end. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/culprit.h"
#include "tests/game/unruly/unruly.h"

#define SELF "/proc/self/exe"
#define INHERITANCE_VARIABLE "UNRULY_INHERITANCE"
#define CHILD_DEADLINE_S 25
#define HEIRS 8
#define EXIT_STATUS 7

static pid_t parent;

static void await_child(pid_t child)
{
	int status = -1;

	if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
		kit_exit(EXIT_FAILURE, "a child ended with the wait status %#x", status);
}

static void play_afresh(void)
{
	struct kit_gpu *gpu = gpu_create(NULL);
	struct kit_window *window = side_window_create(gpu, 0);

	for (int frame = 0; frame < 5; frame++) {
		kit_draw(window, &(struct kit_frame){ 0 });
		kit_present(&window, 1);
	}
	kit_window_destroy(window);
	kit_gpu_destroy(gpu);
}

static void linger(void)
{
	kit_spin_for(10 * NS_PER_MS);
	culprit_message("from a child");
	kit_sleep_for(20 * NS_PER_MS);
}

static void leave_if_child(void)
{
	if (getpid() != parent)
		_exit(EXIT_SUCCESS);
}

/* A child runs the exit handlers that a layer adds at the first present, but not the driver's. The driver's handlers
 * join the parent's threads, and so hang or crash. */
void prepare_forks(void)
{
	parent = getpid();
	atexit(leave_if_child);
}

static void fork_child(void (*live)(void), bool runs_handlers)
{
	pid_t child = fork();

	if (child == 0) {
		alarm(CHILD_DEADLINE_S);
		if (live)
			live();
		if (runs_handlers)
			exit(EXIT_SUCCESS);
		_exit(EXIT_SUCCESS);
	}
	await_child(child);
}

static void *fork_beside(__attribute__((unused)) void *nothing)
{
	for (unsigned done = 0; done < stage.count / 2; done++)
		fork_child(draw_below(8) == 0 ? linger : NULL, false);
	return NULL;
}

void act_forks(void)
{
	/* That driver hands its work to threads that a child does not have. */
	bool works_afresh = !strstr(stage.gpu->properties.deviceName, "SwiftShader");

	present_beside(fork_beside, NULL);
	for (unsigned done = 0; done < stage.count / 2; done++) {
		present(1 + draw_below(3));
		kit_wait_idle(stage.gpu, KIT_WAIT_QUEUE_IDLE);
		if (done % 12 == 0 && works_afresh)
			fork_child(play_afresh, false);
		else
			fork_child(done % 6 == 1 ? linger : NULL, true);
	}
}

static void copy_lines(FILE *to, const char *path, const char *start)
{
	FILE *file = fopen(path, "re");

	for (char line[256]; file && fgets(line, sizeof(line), file);)
		if (strncmp(line, start, strlen(start)) == 0)
			fputs(line, to);
	if (file)
		fclose(file);
}

/* Describes all that a program inherits across exec and that a layer might change. */
static char *describe_inheritance(void)
{
	static const char *const labels[] = { "SigPnd", "ShdPnd", "SigBlk", "Umask", "Cpus_allowed:" };
	char *inheritance;
	size_t bytes;
	FILE *text = open_memstream(&inheritance, &bytes);

	for (int descriptor = 0; descriptor < 1024; descriptor++)
		if (fcntl(descriptor, F_GETFD) >= 0)
			fprintf(text, "descriptor %d\n", descriptor);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			fprintf(text, "ignores %d\n", number);
	}
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		copy_lines(text, "/proc/self/status", labels[i]);
	copy_lines(text, "/proc/self/timers", "");
	fprintf(text, "policy %d\n", sched_getscheduler(0));
	fclose(text);
	return inheritance;
}

void check_inheritance(void)
{
	const char *first = getenv(INHERITANCE_VARIABLE);
	char *inheritance = describe_inheritance();

	if (!first)
		setenv(INHERITANCE_VARIABLE, inheritance, true);
	else if (strcmp(first, inheritance) != 0)
		kit_exit(EXIT_FAILURE, "the first program began with\n%sand this one with\n%s", first, inheritance);
	free(inheritance);
}

static void become_heir(void)
{
	execl(SELF, "unruly", "heir", "0", "0", NULL);
	_exit(EXIT_FAILURE);
}

static void *start_heirs(__attribute__((unused)) void *nothing)
{
	for (int done = 0; done < HEIRS / 2; done++) {
		pid_t child = -1;

		kit_spin_for(10 * NS_PER_MS);
		fork_child(become_heir, false);
		posix_spawn(&child, SELF, NULL, NULL, (char *[]){ "unruly", "heir", "0", "0", NULL }, environ);
		await_child(child);
	}
	return NULL;
}

static void *become_self(__attribute__((unused)) void *nothing)
{
	char count[16];

	/* Spins so that the sampler has found this thread before the exec. */
	kit_spin_for(60 * NS_PER_MS);
	snprintf(count, sizeof(count), "%u", stage.count - 1);
	execl(stage.arguments[0], stage.arguments[0], "execs", count, stage.arguments[3], NULL);
	kit_exit(EXIT_FAILURE, "cannot exec: %m");
}

void act_execs(void)
{
	present(30);
	present_beside(start_heirs, NULL);
	if (stage.count % 2 == 1)
		present_beside(become_self, NULL);
	else if (stage.count > 0)
		become_self(NULL);
}

static void *exit_soon(__attribute__((unused)) void *nothing)
{
	kit_sleep_for(draw_below(100000) * NS_PER_US);
	exit(EXIT_STATUS);
}

static void leave_at_once(void)
{
	_exit(EXIT_STATUS);
}

/* This exit handler runs after those that a layer adds at the first present, and before the driver's. */
void prepare_exits(void)
{
	if (has_word("abruptly"))
		atexit(leave_at_once);
}

void act_exits(void)
{
	present_beside(exit_soon, NULL);
}

static void *play_last(__attribute__((unused)) void *nothing)
{
	present(50);
	stage_close();
	return NULL;
}

static void tell_of_exit(void)
{
	dprintf(stage.log, "{\"exit\":true}\n");
}

void act_retires(void)
{
	atexit(tell_of_exit);
	start_thread(play_last, NULL);
	pthread_exit(NULL);
}

void act_hangs_up(void)
{
	present(stage.count);
	give_cue("hung-up", 0);
	kit_sleep_for(100 * NS_PER_MS);
	exit(EXIT_SUCCESS);
}
