/* Takes one look at one thread, reading no more than it must. One thread of ours. */
#pragma once

#include "core/input/classify.h"
#include "os/threads/blocked.h"
#include "os/threads/descriptors.h"

/* What is kept of a thread between looks. Starts zeroed but for its id. */
struct probed {
	int32_t tid;
	bool was_ready;
	int64_t ran_ns, checked_ns; /* When a look last found that it had run, and last read where it was. */
	struct schedstat schedstat;
	float usual_timeslices; /* From one look to the next. */
	/* The kernel's ticks, and the thread's CPU clock when they were last read. */
	int64_t user_ticks_ns, all_ticks_ns, ticked_cpu_ns;
	float kernel_share;
	struct kernel_counts counts; /* As last read. */
	struct known_wait known_wait;
	char name[TASK_NAME_BYTES];
	/* What the samples so far come to, which decides what is read next. */
	struct classifier classifier;
	struct sample_details details;
};

/* Shared by the looks at all threads. Starts zeroed but for `tasks`, and then goes to probe_prepare. */
struct prober {
	struct tasks tasks;
	bool has_logged_closed_proc, is_wine, lacks_schedstat, has_foreign_calls;
	int64_t fault_ns; /* What one page fault costs on this machine; 0 until that is wanted. */
	uint64_t file_pages, anonymous_pages, swapped_kib;
	int64_t swap_read_ns, swap_changed_ns;
	struct open_files open_files;
	int64_t files_searched_ns;
};

enum probe_flags {
	PROBE_FIRST = 1 << 0,
	PROBE_NEW_THREAD = 1 << 1, /* All that it ever did is news. */
	PROBE_OFTEN = 1 << 2,      /* It is looked at in every round, and has most likely run. */
	PROBE_THOROUGH = 1 << 3,   /* A frame is late. */
};

/* Finds out what this kernel tells, and logs what it does not. */
void probe_prepare(struct prober *prober);
/* Fills all of `raw` but its owner and birth, and returns it as classified. `manner` is a set of the above. */
struct thread_sample probe_thread(struct prober *prober, struct probed *thread, unsigned flags,
                                  struct raw_thread_sample *raw);
