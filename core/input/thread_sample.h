/* What the thread watch reports of one thread at one moment. */
#pragma once

#include "base/units.h"
#include "core/cause.h"
#include "core/stats/work.h"

#define THREAD_SAMPLE_FILE_BYTES 200

/* What a thread can be doing: any cause, or one of these, which become causes only when a frame is judged. */
enum {
	ACTIVITY_SUBMIT_BLOCKED = CAUSE_COUNT, /* Off the processor inside a submit: `gpu` while the GPU is busy. */
	ACTIVITY_KERNEL,                       /* Running in the kernel, not for files or paging: often a yield loop. */
	ACTIVITY_NAP,                          /* A sleep no longer than the thread's usual: a limiter, or polling. */
	ACTIVITY_OUTSIDE_WAIT,                 /* A hand-off that another process could end: a pipe, a socket, a child. */
	ACTIVITY_INPUT_WAIT,                   /* The same, in a poll of the display server's socket: often for input. */
	ACTIVITY_COUNT,
};

enum thread_owner {
	OWNER_GAME,
	OWNER_GAME_MAIN,
	OWNER_DRIVER,
	OWNER_CULPRIT,
};

/* Where a thread is. */
struct wait_state {
	/* CAUSE_CPU if it runs or could; CAUSE_UNATTRIBUTED if there is no telling; else what it is blocked in. */
	int activity;
	int64_t sleep_ns; /* For a sleep, its length or what is left of it; 0 if not known. */
	int32_t holder;   /* For a lock, the thread that holds it; 0 if not known. */
	bool syncing;
	char file[THREAD_SAMPLE_FILE_BYTES]; /* Plain text; empty if not known. */
};

/* The kernel's counts for a thread. The kernel's reads and writes are of any descriptor; a look's are those of files,
 * as far as can be told. */
struct kernel_counts {
	uint64_t reads, read_bytes, disk_read_bytes;
	uint64_t writes, written_bytes, disk_written_bytes;
	uint64_t faults, major_faults;
};

struct thread_sample {
	int32_t tid;
	enum thread_owner owner;
	int64_t at_ns;
	int64_t cpu_ns; /* The thread's CPU clock; ABSENT once the thread has ended. */
	/* In a thread's first look, a time at which it did not exist yet; else 0. */
	int64_t born_after_ns;

	/* Since the last look at it. */
	int64_t delay_ns;    /* Ready to run with no processor. The kernel adds a wait only when it ends. */
	uint32_t timeslices; /* Times that it was given a processor. */
	bool still_blocked;  /* It has not run, and this look has checked that it has not been woken either. */
	float kernel_share;
	int kernel_activity; /* Of that share of its running: CAUSE_FILE, CAUSE_PAGING or ACTIVITY_KERNEL. */

	/* Each is NULL if it is as before. */
	const struct wait_state *wait_state;
	const struct kernel_counts *counts; /* Since they were last given. */
	int64_t counted_since_ns;
	const char *name; /* Plain text. */
	int processor;    /* Where it last ran; comes with the counts. */
};

static inline enum cause activity_cause(int activity)
{
	static const enum cause causes[] = { CAUSE_SUBMIT, CAUSE_CPU, CAUSE_SLEEP, CAUSE_HANDOFF, CAUSE_HANDOFF };

	return activity < CAUSE_COUNT ? (enum cause)activity : causes[activity - CAUSE_COUNT];
}

/* A set of activities. */
#define ACTIVITY_BIT(activity) (UINT32_C(1) << (activity))
#define ACTIVITIES_ANYTHING (ACTIVITY_BIT(ACTIVITY_COUNT) - 1)
#define ACTIVITIES_CODE (ACTIVITY_BIT(CAUSE_CPU) | ACTIVITY_BIT(ACTIVITY_KERNEL))
#define ACTIVITIES_RUNNABLE (ACTIVITIES_CODE | ACTIVITY_BIT(CAUSE_PREEMPTED))
#define ACTIVITIES_OUTSIDE_WAITS (ACTIVITY_BIT(ACTIVITY_OUTSIDE_WAIT) | ACTIVITY_BIT(ACTIVITY_INPUT_WAIT))
#define ACTIVITIES_HANDOFFS (ACTIVITY_BIT(CAUSE_HANDOFF) | ACTIVITIES_OUTSIDE_WAITS)
#define ACTIVITIES_SLEEPS (ACTIVITY_BIT(CAUSE_SLEEP) | ACTIVITY_BIT(ACTIVITY_NAP))
#define ACTIVITIES_DISPLAY (ACTIVITY_BIT(CAUSE_PRESENT) | ACTIVITY_BIT(ACTIVITY_SUBMIT_BLOCKED))
#define ACTIVITIES_DEVICE_WAITS (ACTIVITY_BIT(CAUSE_GPU) | ACTIVITIES_DISPLAY)
#define ACTIVITIES_WORK (~(ACTIVITIES_HANDOFFS | ACTIVITIES_SLEEPS | ACTIVITY_BIT(CAUSE_UNATTRIBUTED)))
