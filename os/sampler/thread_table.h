/* The table of this process's threads, kept current as they start and end. For the sampler thread only. */
#pragma once

#include <dirent.h>

#include "os/sampler/perf_ring.h"
#include "os/threads/tasks.h"

#define SAMPLED_THREADS_MAX 2048

struct sampled_thread {
	int32_t tid;
	uint64_t inode; /* The inode of its /proc folder, which distinguishes it from a later thread with the same id. */
	bool is_listed, has_ended, is_culprit_thread, was_polled;
	int64_t found_ns, seen_to_run_ns;
	/* The thread's CPU clock at the last poll, and how far the clock had advanced since the poll before. */
	int64_t cpu_ns, ran_ns;
	int64_t sampled_ns;   /* When the thread last gave a sample, or was given a ring. */
	int64_t unsampled_ns; /* CPU time without a ring that has not yet been counted as lost samples. */
	struct perf_ring ring;
};

struct thread_table {
	struct tasks tasks;
	DIR *folder;
	int64_t listed_ns, all_polled_ns;
	uint64_t newest_inode;
	size_t listed_count, count;
	struct sampled_thread threads[SAMPLED_THREADS_MAX];
};

static inline const struct sampled_thread *thread_table_end(const struct thread_table *table)
{
	return table->threads + table->count;
}

/* The table must start zeroed. Returns false if /proc cannot be read; the table must still be closed then. */
bool thread_table_open(struct thread_table *table);
void thread_table_close(struct thread_table *table);

/* Adds the threads that have begun and marks those that have ended. */
void thread_table_update(struct thread_table *table, int64_t now_ns);
/* Reads the CPU clocks of new and recently active threads, and sometimes of all. Also marks Culprit's own threads. */
void thread_table_poll(struct thread_table *table, int64_t now_ns);
/* Removes the ended threads. This moves other entries. */
void thread_table_drop_ended(struct thread_table *table);
