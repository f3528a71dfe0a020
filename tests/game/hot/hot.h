/* A game for testing the profiler. It has ordinary work, stalls at known lines, and hazards that could break a sampler.
 * Tests know its functions by name. Any failure prints a line and exits. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/macros.h"

/* Keeps a function from being inlined, removed or renamed. */
#define NAMED __attribute__((noinline, used))
/* Placed after a call, this keeps the caller's frame on the stack. */
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

/* Arithmetic on one source line, long enough to outweigh the loop around it. Each function has a `salt` of its own, or
 * the compiler would merge them. */
#define STIR(state, salt) ((state) = ((state) ^ (state) >> 15) * 0x2C1B3C6Du + (salt))
#define STIR_4(state, salt) (STIR(state, salt), STIR(state, salt), STIR(state, salt), STIR(state, salt))
#define STIR_16(state, salt) (STIR_4(state, salt), STIR_4(state, salt), STIR_4(state, salt), STIR_4(state, salt))
/* This many rounds of STIR_16 take a few hundred microseconds. The clock is read once in so many. */
#define STIRS_PER_LOOK 8000

/* Results are stored here so that the compiler keeps the work. */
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
/* These functions run until the thread has used that much CPU time. */
void burn(int64_t ns);
void rebuild_navmesh(int64_t ns);
void hash_assets(int64_t ns);
void run_scripts(int64_t ns);

/* stalls.c. Call these functions on the presenting thread. */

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
/* Runs the stall, or a little work if it is NULL, two hand-offs away: on the thread "worker", by way of the thread
 * "game". Waits for both threads. */
void stalls_run_far(const struct stall *stall, int64_t ns);

/* hazards.c, with its parts in code.c and signals.c. Each hazard has a thread, which repeats its round. */

struct hazard_counts {
	unsigned rounds;
	unsigned harms; /* Counts failures that the program never sees without a profiler. */
	/* Counts proof that the hazard was real: timer ticks, or libraries loaded at the last one's address. */
	unsigned events;
};

struct hazard {
	const char *name;
	void (*prepare)(void); /* Called on the main thread, before Vulkan starts. May be NULL. */
	void (*round)(struct hazard_counts *counts);
};

extern const struct hazard hazards[];
extern const size_t hazard_count;

/* `chosen` has a bit for each hazard. */
void hazards_prepare(uint32_t chosen);
void hazards_start(void);
/* Writes a JSON line with each hazard's counts, unless `file` is NULL. */
void hazards_stop(FILE *file);

void load_plugins(struct hazard_counts *counts);
void run_generated_code(struct hazard_counts *counts);
void corrupt_the_stack(struct hazard_counts *counts);
void lose_the_stack(struct hazard_counts *counts);
void run_coroutine(struct hazard_counts *counts);

void start_own_profiler(void);
void count_own_ticks(struct hazard_counts *counts);
void claim_urgent_signal(void);
void reset_signals(struct hazard_counts *counts);
void refuse_perf_events(void);
void look_for_timers(struct hazard_counts *counts);
void wait_for_any_signal(struct hazard_counts *counts);
void sleep_poll_and_read(struct hazard_counts *counts);

/* The game spreads this text over its stacks, so a recording that contains it has copied stack memory. */
#define SECRET "#secret#"
