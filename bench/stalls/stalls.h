/* A game that plants stalls and keeps its own record of them. Any failure prints a line and exits. Each *_start
 * function is called once, from the main thread. The other functions may be called from any thread. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/macros.h"
#include "tests/game/kit/kit.h"

#define THREAD_NAME_BYTES 16

/* options.c */

enum shape {
	SHAPE_SINGLE,    /* One thread does everything. */
	SHAPE_LOCKSTEP,  /* Game, render and presenting threads, with one frame in flight. */
	SHAPE_PIPELINED, /* The game thread may be one frame ahead. */
	SHAPE_DEEP,      /* The game thread may be two frames ahead. */
	SHAPE_FEEDER,    /* The game thread never waits for the others. */
};

enum link_kind {
	LINK_CONDITION,
	LINK_SEMAPHORE,
	LINK_EVENTFD,
	LINK_PIPE,
	LINK_YIELD,
	LINK_USLEEP,
};

enum bound {
	BOUND_CPU,
	BOUND_GPU,
	BOUND_PACE,
};

/* The thread that a stall is planted on. The last three are threads that the game thread waits for. */
enum place {
	PLACE_PRESENT,
	PLACE_RENDER,
	PLACE_GAME,
	PLACE_POOL,
	PLACE_BORN,
	PLACE_LOADER,
	PLACE_COUNT,
};

/* How many bystanders there are. Each level adds to the threads of the levels before it, but one thread at most is
 * busy. */
enum noise {
	NOISE_AUDIO,
	NOISE_BACKGROUND,
	NOISE_LIGHT,
	NOISE_FULL,
};

enum kind {
	KIND_CPU,
	KIND_FILE,
	KIND_PAGING,
	KIND_SLEEP,
	KIND_PIPELINE,
	KIND_RESOURCE,
	KIND_LOCK,
	KIND_PREEMPTED,
	KIND_STOPPED,
	KIND_HANDOFF,
	KIND_GPU,
	KIND_COUNT,
};

struct options {
	enum shape shape;
	enum link_kind link;
	enum bound bound;
	enum noise noise;
	unsigned places, kinds; /* Bit masks of the allowed places and kinds. */
	unsigned seed, stalls, bystanders;
	unsigned fps;
	unsigned min_ms, max_ms;
	unsigned late_percent, pair_percent;
	unsigned frames; /* At least this many frames follow the warm-up. */
	unsigned rest_s; /* After the last frame, the game presents nothing for this long. */
	unsigned doze_s; /* A second pause after that, which is measured separately. */
};

extern const char *const kind_names[];
extern const char *const place_names[];

struct options options_parse(int argc, char **argv);

/* support.c */

/* How many sleeps, reads and waits ended with EINTR. */
extern atomic_uint interruptions;

void require(bool holds, const char *what);
/* Returns true, and counts an interruption, if the call that gave `result` ended with EINTR. Any other failure is
 * fatal. */
bool interrupted(long result);
void sleep_for(int64_t ns);
void semaphore_wait(sem_t *semaphore);
void pipe_read(int fd, void *into, size_t bytes);
void pipe_write(int fd, const void *from, size_t bytes);
pthread_t thread_spawn(const char *name, void *(*run)(void *), void *argument);
/* From low to high, both included. */
int64_t random_between(uint64_t *state, int64_t low, int64_t high);

/* link.c: a counting semaphore for one waiter, built in each of the ways that games hand off work. */

struct link {
	enum link_kind kind;
	atomic_uint count;
	pthread_mutex_t mutex;
	pthread_cond_t posted;
	sem_t semaphore;
	int fds[2];
};

void link_init(struct link *link, enum link_kind kind);
void link_post(struct link *link);
void link_wait(struct link *link);

/* acts.c, files.c, rivals.c: the ways to lose time. */

struct act;

struct variant {
	enum kind kind;
	const char *name;
	void (*run)(struct act *act);
};

struct act {
	const struct variant *variant;
	int64_t wanted_ns;
	/* When the stall really began and ended. */
	int64_t start_ns, end_ns;
	int64_t queued_ns; /* The time spent ready to run, waiting for a processor. */
	const char *file;
	int64_t bytes;
	unsigned count;
};

void acts_start(struct kit_gpu *gpu);
const struct variant *variant_pick(enum kind kind, uint64_t *random);
void act_run(struct act *act);

static inline int64_t act_left_ns(const struct act *act)
{
	return act->start_ns + act->wanted_ns - clock_now_ns();
}

/* Makes the game's files in the working folder. */
void files_start(void);
void file_read_cold_big(struct act *act);
void file_read_cold_small(struct act *act);
void file_read_direct_big(struct act *act);
void file_read_direct_small(struct act *act);
void file_read_cached_big(struct act *act);
void file_read_cached_small(struct act *act);
void file_write_synced(struct act *act);
void file_touch_mapped(struct act *act);
void file_stream_for(int64_t ns);

/* Forks, so it comes before any other thread exists. */
void rivals_start(void);
void rival_threads_preempt(struct act *act);
void rival_process_preempts(struct act *act);
void rival_process_stops(struct act *act);
void rival_process_works(struct act *act);
void rival_process_sleeps(struct act *act);

/* plan.c */

#define WARM_UP_FRAMES 120

struct stall {
	unsigned frame;
	enum place place;
	bool late;          /* The stall comes after the thread's usual work, not before. */
	struct act acts[2]; /* Run in order. The second act is unused if it has no variant. */
	char thread[THREAD_NAME_BYTES];
};

struct plan {
	unsigned frames, stall_count;
	struct stall *stalls;
};

struct plan plan_make(const struct options *options);
/* Returns NULL if that frame has no stall. */
struct stall *plan_find(const struct plan *plan, unsigned frame);
void stall_run(struct stall *stall);
void stall_print(const struct stall *stall);

/* workers.c: the threads that the game thread gives work to. Only the game thread calls these functions. */

void workers_start(const struct options *options);
/* Runs a frame's jobs on the pool. One of the jobs runs `stall`, unless that is NULL. */
void workers_run_jobs(struct stall *stall);
void workers_run_on_new_thread(struct stall *stall);
void workers_run_on_loader(struct stall *stall);

/* crowd.c: threads that no frame waits for. */

void crowd_start(const struct options *options, struct kit_gpu *gpu);
/* Ends the bystanders that use the GPU. */
void crowd_stop(void);

/* footprint.c: the CPU time and descriptors that Culprit takes from the process. */

struct footprint {
	int64_t at_ns;
	int64_t culprit_cpu_ns;
	unsigned threads; /* The game's and the driver's threads, without Culprit's. */
	unsigned descriptors;
	unsigned private_descriptors; /* In tables that Culprit's threads do not share with the game. */
};

struct footprint footprint_measure(void);
void footprint_print(const char *phase, const struct footprint *before, const struct footprint *after);
