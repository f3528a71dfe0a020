/* The threads of this process, as they begin and end. The sampler's thread only. */
#pragma once

#include <dirent.h>

#include "os/sampler/perf_ring.h"
#include "os/threads/tasks.h"

#define SAMPLED_THREADS_MAX 2048

struct sampled_thread {
	int32_t tid;
	uint64_t inode; /* Of its folder in /proc, which tells it from a later thread with the same id. */
	bool is_listed, has_ended, is_culprit_thread, was_polled;
	int64_t found_ns, seen_to_run_ns;
	/* Its CPU clock at the last sweep, and how far that had moved since the one before. */
	int64_t cpu_ns, ran_ns;
	int64_t sampled_ns;   /* When it last gave a sample, or was given the means to. */
	int64_t unsampled_ns; /* Its running without those means, less what has been counted as lost. */
	struct perf_ring ring;
};

struct thread_table {
	struct tasks tasks;
	DIR *folder;
	int64_t listed_ns, all_polled_ns;
	uint64_t newest_inode;
	size_t listed_count, count;
	bool has_overflowed;
	struct sampled_thread threads[SAMPLED_THREADS_MAX];
};

static inline const struct sampled_thread *thread_table_end(const struct thread_table *table)
{
	return table->threads + table->count;
}

/* The roster starts zeroed. False if /proc cannot be read, and then it must still be closed. */
bool thread_table_open(struct thread_table *table);
void thread_table_close(struct thread_table *table);

/* Adds the threads that have begun and marks those that have ended. */
void thread_table_update(struct thread_table *table, int64_t now_ns);
/* Reads the CPU clocks of threads that are new or have run lately, and now and then of all. Tells which are ours. */
void thread_table_poll(struct thread_table *table, int64_t now_ns);
/* The others move. */
void thread_table_drop_ended(struct thread_table *table);
