#include "core/stats/work.h"

#include <string.h>

#include "base/macros.h"

static const char *const kind_names[WORK_KIND_COUNT] = {
	[WORK_FILE_READS] = "file_reads",
	[WORK_FILE_WRITES] = "file_writes",
	[WORK_PIPELINES_BLOCKING] = "pipelines_blocking",
	[WORK_PIPELINES_BACKGROUND] = "pipelines_background",
	[WORK_SHADERS_BLOCKING] = "shaders_blocking",
	[WORK_SHADERS_BACKGROUND] = "shaders_background",
	[WORK_ALLOCATIONS] = "allocations",
	[WORK_MAPS] = "maps",
	[WORK_RESOURCES] = "resources",
	[WORK_SUBMITS] = "submits",
	[WORK_GPU_WAITS_FRAME] = "gpu_waits_frame",
	[WORK_GPU_WAITS_OTHER] = "gpu_waits_other",
};

const char *work_kind_name(enum work_kind kind)
{
	return kind_names[kind];
}

uint64_t work_allocated_bytes(const struct work *work)
{
	return MAX(work->marks[WORK_ALLOCATIONS].bytes, work->marks[WORK_RESOURCES].count * 128 * 1024);
}

void work_mark_add(struct work_mark *sum, const struct work_mark *more)
{
	sum->count += more->count;
	sum->bytes += more->bytes;
	sum->ns += more->ns;
	sum->longest_ns = MAX(sum->longest_ns, more->longest_ns);
}

void work_add_thread(struct work *work, const struct work_thread *thread)
{
	struct work_thread merged = *thread;
	size_t at = 0;

	while (at < work->thread_count && work->threads[at].tid != thread->tid)
		at++;
	if (at < work->thread_count)
		merged.running_ns += work->threads[at].running_ns;
	else if (at < WORK_THREADS_MAX)
		work->thread_count++;
	else if (work->threads[--at].running_ns >= merged.running_ns)
		return;
	for (; at > 0 && work->threads[at - 1].running_ns < merged.running_ns; at--)
		work->threads[at] = work->threads[at - 1];
	work->threads[at] = merged;
}

void work_add_game_mark(struct work *work, const struct game_mark *mark)
{
	size_t at = 0;

	while (at < work->game_mark_count && strcmp(work->game_marks[at].name, mark->name) != 0)
		at++;
	if (at < work->game_mark_count)
		work_mark_add(&work->game_marks[at].mark, &mark->mark);
	else if (at < GAME_MARKS_MAX)
		work->game_marks[work->game_mark_count++] = *mark;
}

void work_add_marks(struct work *sum, const struct work *more)
{
	for (enum work_kind kind = 0; kind < WORK_KIND_COUNT; kind++)
		work_mark_add(&sum->marks[kind], &more->marks[kind]);
	for (size_t i = 0; i < more->game_mark_count; i++)
		work_add_game_mark(sum, &more->game_marks[i]);
}

void work_add(struct work *sum, const struct work *more)
{
	work_add_marks(sum, more);
	for (size_t i = 0; i < more->thread_count; i++)
		work_add_thread(sum, &more->threads[i]);
	sum->span_ns += more->span_ns;
}
