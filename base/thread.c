#include "base/thread.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <linux/close_range.h>
#include <linux/futex.h>
/* Older kernel headers define the C library's struct sched_param again. */
#define sched_param kernel_sched_param
#include <linux/sched/types.h>
#undef sched_param
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "base/units.h"

/* What a Windows game gives to the threads on which it calls the same drivers. */
#define SMALL_STACK_BYTES ((size_t)1024 * 1024)

struct launch {
	const char *name;
	void (*run)(void);
};

static void *thread_main(void *argument)
{
	struct launch launch = *(struct launch *)argument;

	free(argument);
	pthread_setname_np(pthread_self(), launch.name);
	launch.run();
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

/* The usual 8 MiB for each of our threads would take addresses that a 32-bit game needs. The C library cuts the game's
 * thread-local variables out of each stack, so there must be room for those too. */
static int create_thread(pthread_t *thread, struct launch *launch)
{
	size_t stack_bytes = SMALL_STACK_BYTES;
	pthread_attr_t attributes;

	if (UINTPTR_MAX > UINT32_MAX)
		return pthread_create(thread, NULL, thread_main, launch);
	dl_iterate_phdr(add_thread_storage, &stack_bytes);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_bytes);

	int error = pthread_create(thread, &attributes, thread_main, launch);

	pthread_attr_destroy(&attributes);
	return error;
}

bool thread_start(const char *name, void (*run)(void), const char *feature)
{
	struct launch *launch = malloc(sizeof(*launch));
	int error = ENOMEM;

	if (launch) {
		sigset_t all, before;
		pthread_t thread;

		*launch = (struct launch){ name, run };
		sigfillset(&all);
		pthread_sigmask(SIG_SETMASK, &all, &before);
		error = create_thread(&thread, launch);
		pthread_sigmask(SIG_SETMASK, &before, NULL);
		if (!error) {
			pthread_detach(thread);
			return true;
		}
	}
	free(launch);
	log_problem("%s is off: cannot start a thread: %s", feature, strerror(error));
	return false;
}

void thread_own_descriptors(void)
{
	if (syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_UNSHARE) != 0)
		return;
	/* A copy of a pipe's end would keep its other end from seeing the game close it. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
}

void thread_wake_promptly(void)
{
	struct sched_attr attributes = { .size = sizeof(attributes),
		                             .sched_nice = getpriority(PRIO_PROCESS, 0),
		                             .sched_runtime = 300 * NS_PER_US };

	syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void bell_ring(struct bell *bell)
{
	atomic_fetch_add_explicit(&bell->rings, 1, memory_order_release);
	syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

uint32_t bell_rings(struct bell *bell)
{
	return atomic_load_explicit(&bell->rings, memory_order_acquire);
}

void bell_wait(struct bell *bell, uint32_t rings, int64_t deadline_ns)
{
	/* This call takes two longs, even where struct timespec is wider. */
	long deadline[2] = { (long)(deadline_ns / NS_PER_S), (long)(deadline_ns % NS_PER_S) };

	syscall(SYS_futex, &bell->rings, FUTEX_WAIT_BITSET_PRIVATE, rings, deadline_ns == BELL_FOREVER ? NULL : deadline,
	        NULL, FUTEX_BITSET_MATCH_ANY);
}
