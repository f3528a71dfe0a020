/* Work marks: what was done in a stretch of time, on any thread, whether or not it held a frame up. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The kernel allows 15 bytes; each may grow to three when made plain. */
#define THREAD_NAME_BYTES 48
#define WORK_THREADS_MAX 8
#define GAME_MARKS_MAX 8
#define GAME_MARK_NAME_BYTES 48

/* Blocking work is that of a frame thread, or of a thread that the frame waited for. The rest is background. */
enum work_kind {
	WORK_FILE_READS,
	WORK_FILE_WRITES,
	WORK_PIPELINES_BLOCKING,
	WORK_PIPELINES_BACKGROUND,
	WORK_SHADERS_BLOCKING,
	WORK_SHADERS_BACKGROUND,
	WORK_ALLOCATIONS,
	WORK_MAPS,
	WORK_RESOURCES,
	WORK_SUBMITS,
	WORK_GPU_WAITS_FRAME,
	WORK_GPU_WAITS_OTHER,
	WORK_KIND_COUNT,
};

/* A field that is 0 was not measured, or does not apply to the kind. */
struct work_mark {
	uint64_t count;
	uint64_t bytes;
	int64_t ns;
	int64_t longest_ns;
};

struct work_thread {
	char name[THREAD_NAME_BYTES];
	int32_t tid;
	int64_t running_ns;
};

/* A mark that the game added through culprit.h. */
struct game_mark {
	char name[GAME_MARK_NAME_BYTES];
	struct work_mark mark;
};

struct work {
	struct work_mark marks[WORK_KIND_COUNT];
	/* The frame threads, busiest first. Each one's share of a processor is its running_ns over span_ns. */
	struct work_thread threads[WORK_THREADS_MAX];
	size_t thread_count;
	int64_t span_ns;
	struct game_mark game_marks[GAME_MARKS_MAX];
	size_t game_mark_count;
};

/* The name in recordings: "file_reads", "pipelines_blocking". */
const char *work_kind_name(enum work_kind kind);

/* Counts at least 128 KiB for each new image or buffer, because a game that allocates large blocks ahead of time shows
 * its loads only by creating those. */
uint64_t work_allocated_bytes(const struct work *work);

void work_mark_add(struct work_mark *sum, const struct work_mark *more);
/* Keeps the busiest WORK_THREADS_MAX threads. */
void work_add_thread(struct work *work, const struct work_thread *thread);
/* Marks of one name add up. A name past GAME_MARKS_MAX is dropped. */
void work_add_game_mark(struct work *work, const struct game_mark *mark);
/* Culprit's marks and the game's, without the threads. */
void work_add_marks(struct work *sum, const struct work *more);
void work_add(struct work *sum, const struct work *more);
