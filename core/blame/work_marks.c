#include "core/blame/work_marks.h"

#include <string.h>

#include "base/macros.h"
#include "core/blame/wait_sites.h"

struct call_sums work_marks_from_counts(const struct thread_state *thread, const struct kernel_counts *counts,
                                        struct interval span)
{
	struct call_sums sums = { 0 };
	struct activity_times times = { 0 };

	timeline_sum(&thread->timeline, span, NULL, &times);

	int64_t file_ns = (int64_t)times.ns[CAUSE_FILE];
	bool mostly_writes = counts->written_bytes > counts->read_bytes;

	sums.kinds[CALL_FILE_READ] = (struct work_mark){ .count = counts->reads, .bytes = counts->read_bytes };
	sums.kinds[CALL_FILE_WRITE] = (struct work_mark){ .count = counts->writes, .bytes = counts->written_bytes };

	const struct wait_site *site = wait_sites_find(thread, CAUSE_FILE, (struct interval){ span.start_ns, INT64_MAX });

	sums.kinds[mostly_writes || (site && site->where.syncing) ? CALL_FILE_WRITE : CALL_FILE_READ].ns = file_ns;
	sums.kinds[CALL_DISK_READ].bytes = counts->disk_read_bytes;
	sums.kinds[CALL_FAULT].count = counts->faults;
	sums.kinds[CALL_MAJOR_FAULT].count = counts->major_faults;
	return sums;
}

/* Returns WORK_KIND_COUNT for calls that count as no kind of work. */
static enum work_kind work_kind_of(enum call_kind kind, bool blocking)
{
	switch (kind) {
	case CALL_SUBMIT:
		return WORK_SUBMITS;
	case CALL_GPU_WAIT:
		return blocking ? WORK_GPU_WAITS_FRAME : WORK_GPU_WAITS_OTHER;
	case CALL_PIPELINE:
		return blocking ? WORK_PIPELINES_BLOCKING : WORK_PIPELINES_BACKGROUND;
	case CALL_SHADER:
		return blocking ? WORK_SHADERS_BLOCKING : WORK_SHADERS_BACKGROUND;
	case CALL_ALLOCATION:
		return WORK_ALLOCATIONS;
	case CALL_MAP:
		return WORK_MAPS;
	case CALL_CREATION:
		return WORK_RESOURCES;
	case CALL_FILE_READ:
		return WORK_FILE_READS;
	case CALL_FILE_WRITE:
		return WORK_FILE_WRITES;
	default:
		return WORK_KIND_COUNT;
	}
}

static void add_thread(const struct evidence *evidence, int32_t tid, struct work *work)
{
	const struct thread_state *state = threads_find(evidence->threads, tid);
	struct work_thread thread = { .tid = tid };

	if (!state)
		return;
	memcpy(thread.name, state->name, sizeof(thread.name));
	thread.running_ns = timeline_running_ns(&state->timeline, evidence->frame->span);
	work_add_thread(work, &thread);
}

void work_marks_gather(const struct evidence *evidence, const struct thread_state *awaited, struct work *work)
{
	const struct frame *frame = evidence->frame;

	*work = (struct work){ .span_ns = frame->span.end_ns - frame->span.start_ns };
	for (const struct call_totals *totals = frame->totals; totals; totals = totals->next) {
		const struct thread_state *thread = threads_find(evidence->threads, totals->tid);
		bool blocking =
			totals->tid == frame->tid || (thread && (thread == awaited || thread->baseline.is_frame_thread));
		enum work_kind kind = work_kind_of(totals->kind, blocking);
		struct work_mark mark = totals->mark;

		/* Single reads are not observed, so the longest burst of file access stands in for the longest read. */
		if (thread && call_cause(totals->kind) == CAUSE_FILE && mark.ns > 0) {
			struct interval burst = timeline_longest_burst(&thread->timeline, frame->span, ACTIVITY_BIT(CAUSE_FILE));

			mark.longest_ns = MIN(burst.end_ns - burst.start_ns, mark.ns);
		}
		if (kind != WORK_KIND_COUNT)
			work_mark_add(&work->marks[kind], &mark);
	}
	if (evidence->game_work)
		work_add(work, evidence->game_work);
	for (size_t i = 0; i < MIN(evidence->frame_threads->count, WORK_THREADS_MAX); i++)
		add_thread(evidence, evidence->frame_threads->tids[i], work);
	if (!evidence->frame_threads->count)
		add_thread(evidence, frame->tid, work);
}
