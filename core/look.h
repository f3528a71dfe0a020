/* What the thread watch reports of one thread at one moment. */
#pragma once

#include "base/units.h"
#include "core/cause.h"
#include "core/work.h"

#define LOOK_FILE_BYTES 200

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
struct whereabouts {
	/* CAUSE_CPU if it runs or could; CAUSE_UNATTRIBUTED if there is no telling; else what it is blocked in. */
	int activity;
	int64_t sleep_ns; /* For a sleep, its length or what is left of it; 0 if not known. */
	int32_t holder;   /* For a lock, the thread that holds it; 0 if not known. */
	bool syncing;
	char file[LOOK_FILE_BYTES]; /* Plain text; empty if not known. */
};

/* The kernel's counts for a thread. The kernel's reads and writes are of any descriptor; a look's are those of files,
 * as far as can be told. */
struct kernel_counts {
	uint64_t reads, read_bytes, disk_read_bytes;
	uint64_t writes, written_bytes, disk_written_bytes;
	uint64_t faults, major_faults;
};

struct look {
	int32_t tid;
	enum thread_owner owner;
	int64_t at_ns;
	int64_t cpu_ns; /* The thread's CPU clock; ABSENT once the thread has ended. */
	/* In a thread's first look, a time at which it did not exist yet; else 0. */
	int64_t born_after_ns;

	/* Since the last look at it. */
	int64_t delay_ns;   /* Ready to run with no processor. The kernel adds a wait only when it ends. */
	uint32_t turns;     /* Times that it was given a processor. */
	bool still_blocked; /* It has not run, and this look has checked that it has not been woken either. */
	float kernel_share;
	int kernel_activity; /* Of that share of its running: CAUSE_FILE, CAUSE_PAGING or ACTIVITY_KERNEL. */

	/* Each is NULL if it is as before. */
	const struct whereabouts *whereabouts;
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
#define DOING(activity) (UINT32_C(1) << (activity))
#define DOING_ANYTHING (DOING(ACTIVITY_COUNT) - 1)
#define DOING_CODE (DOING(CAUSE_CPU) | DOING(ACTIVITY_KERNEL))
#define DOING_RUNNABLE (DOING_CODE | DOING(CAUSE_PREEMPTED))
#define DOING_OUTSIDE_WAITS (DOING(ACTIVITY_OUTSIDE_WAIT) | DOING(ACTIVITY_INPUT_WAIT))
#define DOING_HANDOFFS (DOING(CAUSE_HANDOFF) | DOING_OUTSIDE_WAITS)
#define DOING_SLEEPS (DOING(CAUSE_SLEEP) | DOING(ACTIVITY_NAP))
#define DOING_DISPLAY (DOING(CAUSE_PRESENT) | DOING(ACTIVITY_SUBMIT_BLOCKED))
#define DOING_DEVICE_WAITS (DOING(CAUSE_GPU) | DOING_DISPLAY)
