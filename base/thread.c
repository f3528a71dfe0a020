#include "base/thread.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <linux/close_range.h>
#include <linux/futex.h>
/* Older kernel headers define the C library's struct sched_param again. */
#define sched_param kernel_sched_param
#include <linux/sched/types.h>
#undef sched_param
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "base/units.h"

/* Windows games call the same drivers on stacks of this size. */
#define SMALL_STACK_BYTES ((size_t)1024 * 1024)

struct launch {
	struct thread_group *group; /* NULL for thread_run_apart. */
	const char *name;
	void (*run)(void *context);
	void *context;
};

static _Atomic size_t started_count, ended_count;

static void *thread_main(void *argument)
{
	struct launch launch = *(struct launch *)argument;

	started_count++;
	free(argument);
	/* The game's locale would translate the C library's messages, and may change in the middle of a call. */
	uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
	if (launch.group)
		pthread_setname_np(pthread_self(), launch.name);
	else
		thread_own_descriptors();
	launch.run(launch.context);
	ended_count++;
	if (launch.group)
		launch.group->running--;
	return NULL;
}

static int add_thread_storage(struct dl_phdr_info *module, size_t info_bytes, void *total_bytes)
{
	(void)info_bytes;
	for (size_t i = 0; i < module->dlpi_phnum; i++)
		if (module->dlpi_phdr[i].p_type == PT_TLS)
			*(size_t *)total_bytes += module->dlpi_phdr[i].p_memsz;
	return 0;
}

/* `argument` is from malloc, or NULL, and becomes the thread's copy of `launch`.
 *
 * In a 32-bit game, the default 8 MiB stacks would use up addresses that the game needs, so smaller ones are used. The
 * C library places the game's thread-local variables in each stack, so their size is added. */
static int create_thread(pthread_t *thread, struct launch launch, struct launch *argument)
{
	size_t stack_bytes = SMALL_STACK_BYTES;
	pthread_attr_t attributes;
	sigset_t all, before;

	if (!argument)
		return ENOMEM;
	*argument = launch;
	pthread_attr_init(&attributes);
	if (UINTPTR_MAX == UINT32_MAX) {
		dl_iterate_phdr(add_thread_storage, &stack_bytes);
		pthread_attr_setstacksize(&attributes, stack_bytes);
	}
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int error = pthread_create(thread, &attributes, thread_main, argument);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (error)
		free(argument);
	return error;
}

bool thread_start(struct thread_group *group, const char *name, void (*run)(void *context), void *context,
                  const char *feature)
{
	pthread_t thread;

	group->running++;

	int error = create_thread(&thread, (struct launch){ group, name, run, context }, malloc(sizeof(struct launch)));

	if (!error) {
		pthread_detach(thread);
		return true;
	}
	group->running--;
	log_problem("%s is off: cannot start a thread: %s", feature, strerror(error));
	return false;
}

bool thread_only_ours_remain(void)
{
	/* Reading this first ensures that the kernel's count includes every thread that `started` does. */
	size_t started = started_count;
	struct stat tasks;
	char target;

	if (stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink < 3)
		return false;
	/* The folder has two links plus one per thread. An ended main thread is still counted, but has no executable. */
	return tasks.st_nlink - 3 + ended_count <= started && readlink("/proc/self/exe", &target, 1) < 0 && errno == ENOENT;
}

/* The C library's closefrom is not used, since it would list the game's descriptor table. */
static void close_copies(void)
{
	DIR *folder = opendir("/proc/thread-self/fd");

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		int descriptor = (int)strtol(entry->d_name, NULL, 10);

		if (descriptor > STDERR_FILENO && descriptor != dirfd(folder))
			close(descriptor);
	}
	closedir(folder);
}

void thread_own_descriptors(void)
{
	/* close_range needs Linux 5.9, and containers may forbid unshare. */
	bool is_empty = syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_UNSHARE) == 0;

	if (!is_empty && syscall(SYS_unshare, CLONE_FILES) != 0)
		return;
	/* If a copy of a pipe stayed open here, the other end would not see the game close the pipe. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	if (!log_has_stderr())
		close(STDERR_FILENO);
	if (!is_empty)
		close_copies();
}

int thread_run_apart(void (*run)(void *context), void *context, int timeout_s)
{
	struct timespec deadline;
	pthread_t thread;
	int error =
		create_thread(&thread, (struct launch){ .run = run, .context = context }, malloc(sizeof(struct launch)));

	if (error)
		return error;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += timeout_s;
	if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
		return 0;
	pthread_detach(thread);
	return ETIMEDOUT;
}

void thread_wake_promptly(void)
{
	struct sched_attr attributes = { .size = sizeof(attributes),
		                             .sched_nice = getpriority(PRIO_PROCESS, 0),
		                             .sched_runtime = 300 * NS_PER_US };

	syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void eventcount_notify(struct eventcount *wakeup)
{
	atomic_fetch_add_explicit(&wakeup->sequence, 1, memory_order_release);
	syscall(SYS_futex, &wakeup->sequence, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

uint32_t eventcount_sequence(struct eventcount *wakeup)
{
	return atomic_load_explicit(&wakeup->sequence, memory_order_acquire);
}

void eventcount_wait(struct eventcount *wakeup, uint32_t sequence, int64_t deadline_ns)
{
	/* The futex system call takes two longs, even where struct timespec is wider. */
	long deadline[2] = { (long)(deadline_ns / NS_PER_S), (long)(deadline_ns % NS_PER_S) };

	syscall(SYS_futex, &wakeup->sequence, FUTEX_WAIT_BITSET_PRIVATE, sequence,
	        deadline_ns == EVENTCOUNT_FOREVER ? NULL : deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}
