/* Reads /proc for this process's threads, keeping the few files open that are read most. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define TASKS_OPEN_MAX 22

enum task_file {
	TASK_SCHEDSTAT,
	TASK_SYSCALL,
	TASK_STAT,
	TASK_IO,
	TASK_WCHAN,
	TASK_NAME,
	TASK_STATUS,
};

/* One thread's. */
struct tasks {
	int folder, memory; /* Negative if closed to us. */
	uint64_t reads;
	struct open_task_file {
		int32_t tid; /* 0 if the entry is free. */
		enum task_file kind;
		int descriptor;
		uint64_t last_read;
	} open[TASKS_OPEN_MAX];
	char text[4096];
};

void tasks_init(struct tasks *tasks);
void tasks_finish(struct tasks *tasks);

/* The file's text, valid until the next read; NULL, with errno set, on failure. */
const char *tasks_read(struct tasks *tasks, int32_t tid, enum task_file kind, bool keep_open);
/* For a thread that has ended. */
void tasks_close(struct tasks *tasks, int32_t tid);
/* The start of any other file, in the same way. */
const char *tasks_read_path(struct tasks *tasks, const char *path);

/* The number of threads; 0 if there is no telling. */
size_t tasks_count(const struct tasks *tasks);
/* Copies from the game's memory, which may be gone. Returns how many bytes there were. */
size_t tasks_peek(const struct tasks *tasks, uintptr_t address, void *copy, size_t size_bytes);

/* Any thread. Passes each entry of the folder whose name is a number, until `visit` returns false. */
void tasks_list(const char *path, bool (*visit)(void *context, int32_t number), void *context);

/* Any thread. The CPU clock of one of this process's threads, as the kernel numbers it. */
static inline clockid_t tasks_cpu_clock(int32_t tid)
{
	return (clockid_t)(~(uint32_t)tid << 3 | 6);
}
