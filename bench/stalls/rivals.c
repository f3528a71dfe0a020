/* Stalls that come from outside the thread: hogs on its processor, and a child process. */
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "bench/stalls/stalls.h"

/* Six hogs leave the stalled thread a seventh of its processor. Lowering that thread's priority instead could not be
 * undone without privilege. */
#define HOGS 6

struct hogs {
	sem_t wake, ready;
	atomic_uint count;
	pid_t tids[HOGS];
	_Atomic int64_t end_ns;
};

struct order {
	enum {
		ORDER_STOP,
		ORDER_WORK,
		ORDER_SLEEP,
	} what;
	int64_t ns;
};

/* This state lies in memory that the child process shares. */
static struct {
	struct hogs ours, childs;
	atomic_bool resumed;
} * shared;
static int orders[2], replies[2];

static void *run_hog(void *argument)
{
	struct hogs *hogs = argument;

	hogs->tids[hogs->count++] = gettid();
	sem_post(&hogs->ready);
	for (;;) {
		semaphore_wait(&hogs->wake);
		kit_spin_for(hogs->end_ns - clock_now_ns());
	}
	return NULL;
}

static void hogs_start(struct hogs *hogs)
{
	sem_init(&hogs->wake, 1, 0);
	sem_init(&hogs->ready, 1, 0);
	for (int i = 0; i < HOGS; i++) {
		thread_spawn("navmesh", run_hog, hogs);
		semaphore_wait(&hogs->ready);
	}
}

static _Noreturn void run_child(pid_t game)
{
	struct order order;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "game-service");
	close(orders[1]);
	hogs_start(&shared->childs);
	while (read(orders[0], &order, sizeof(order)) == sizeof(order)) {
		if (order.what == ORDER_STOP) {
			kill(game, SIGSTOP);
			sleep_for(order.ns);
			shared->resumed = true;
			kill(game, SIGCONT);
		} else {
			(order.what == ORDER_WORK ? kit_spin_for : sleep_for)(order.ns);
			pipe_write(replies[1], "", 1);
		}
	}
	_exit(0);
}

void rivals_start(void)
{
	pid_t game = getpid();

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(shared != MAP_FAILED && pipe(orders) == 0 && pipe(replies) == 0, "prepare for a child");
	pid_t child = fork();
	require(child >= 0, "fork");
	if (child == 0)
		run_child(game);
	hogs_start(&shared->ours);
}

static void be_preempted(struct act *act, struct hogs *hogs)
{
	cpu_set_t before, here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_getaffinity(0, sizeof(before), &before);
	require(sched_setaffinity(0, sizeof(here), &here) == 0, "pin a thread");
	hogs->end_ns = act->start_ns + act->wanted_ns;
	for (int i = 0; i < HOGS; i++)
		require(sched_setaffinity(hogs->tids[i], sizeof(here), &here) == 0, "pin a hog");
	for (int i = 0; i < HOGS; i++)
		sem_post(&hogs->wake);
	kit_spin_for(act_left_ns(act));
	sched_setaffinity(0, sizeof(before), &before);
}

void rival_threads_preempt(struct act *act)
{
	be_preempted(act, &shared->ours);
}

void rival_process_preempts(struct act *act)
{
	be_preempted(act, &shared->childs);
}

static void give_order(struct order order)
{
	pipe_write(orders[1], &order, sizeof(order));
}

void rival_process_stops(struct act *act)
{
	shared->resumed = false;
	give_order((struct order){ ORDER_STOP, act->wanted_ns });
	while (!shared->resumed)
		kit_spin_for(10 * NS_PER_US);
}

void rival_process_works(struct act *act)
{
	give_order((struct order){ ORDER_WORK, act->wanted_ns });
	pipe_read(replies[0], &(char){ 0 }, 1);
}

void rival_process_sleeps(struct act *act)
{
	give_order((struct order){ ORDER_SLEEP, act->wanted_ns });
	pipe_read(replies[0], &(char){ 0 }, 1);
}
