/* A game for the profiler: ordinary work, stalls at known lines, and habits that a sampler could trip over. Tests know
 * its functions by name. Any failure prints a line and exits. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/macros.h"

/* Stays a function of its own, under its own name. */
#define NAMED __attribute__((noinline, used))
/* After a call, it keeps the caller's frame on the stack. */
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

/* Arithmetic on one source line, long enough to outweigh the loop around it. Each function has a `salt` of its own, or
 * the compiler would merge them. */
#define STIR(state, salt) ((state) = ((state) ^ (state) >> 15) * 0x2C1B3C6Du + (salt))
#define STIR_4(state, salt) (STIR(state, salt), STIR(state, salt), STIR(state, salt), STIR(state, salt))
#define STIR_16(state, salt) (STIR_4(state, salt), STIR_4(state, salt), STIR_4(state, salt), STIR_4(state, salt))
/* So many of STIR_16 take a few hundred microseconds. */
#define STIRS_PER_LOOK 8000

/* Keeps results alive. */
extern _Thread_local volatile uint32_t sink;

_Noreturn void give_up(const char *to_do);

static inline void require(bool is_true, const char *to_do)
{
	if (!is_true)
		give_up(to_do);
}

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument);

/* work.c */

/* A fixed amount of work in four functions, 4:3:2:1, partly in zones. A unit is some tens of microseconds. */
void work_ordinarily(unsigned units);
/* These run until the thread has had that much CPU time. */
void burn(int64_t ns);
void rebuild_navmesh(int64_t ns);
void hash_assets(int64_t ns);
void run_scripts(int64_t ns);

/* stalls.c. For the presenting thread. */

struct stall {
	const char *name;
	const char *cause, *function; /* What a profiler should find. */
	const char *holder;           /* The function of the lock's holder, or NULL. */
	void (*run)(int64_t ns);
};

extern const struct stall stalls[];
extern const size_t stall_count;

void stalls_start(void);
void stalls_stop(void);
/* Has the thread "game" have the thread "worker" run the stall, or else a little work, and waits for both. */
void stalls_run_far(const struct stall *stall, int64_t ns);

/* hazards.c, with its parts in code.c and signals.c. Each hazard has a thread, which repeats its round. */

struct tally {
	unsigned rounds;
	unsigned harms;  /* What a program alone never sees. */
	unsigned events; /* What shows that the hazard was real: ticks, or libraries loaded where the last one was. */
};

struct hazard {
	const char *name;
	void (*prepare)(void); /* Before Vulkan, on the main thread. May be NULL. */
	void (*round)(struct tally *tally);
};

extern const struct hazard hazards[];
extern const size_t hazard_count;

/* `chosen` has a bit for each. */
void hazards_prepare(uint32_t chosen);
void hazards_start(void);
/* Writes a JSON line for each tally, unless `file` is NULL. */
void hazards_stop(FILE *file);

void load_plugins(struct tally *tally);
void run_generated_code(struct tally *tally);
void corrupt_the_stack(struct tally *tally);
void lose_the_stack(struct tally *tally);
void run_coroutine(struct tally *tally);

void start_own_profiler(void);
void count_own_ticks(struct tally *tally);
void claim_urgent_signal(void);
void reset_signals(struct tally *tally);
void refuse_perf_events(void);
void look_for_timers(struct tally *tally);
void wait_for_any_signal(struct tally *tally);
void sleep_poll_and_read(struct tally *tally);

/* Lies all over the stacks, so a recording that has it has copied from one. */
#define SECRET "#secret#"
