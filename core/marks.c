#include "core/marks.h"

#include <string.h>

#include "base/macros.h"
#include "core/sightings.h"

struct call_sums marks_from_counts(const struct history *thread, const struct kernel_counts *counts,
                                   struct interval span)
{
	struct call_sums sums = { 0 };
	struct mix mix = { 0 };

	timeline_sum(&thread->timeline, span, NULL, &mix);

	int64_t file_ns = (int64_t)mix.ns[CAUSE_FILE];
	bool mostly_writes = counts->written_bytes > counts->read_bytes;

	sums.kinds[CALL_FILE_READ] = (struct work_mark){ .count = counts->reads, .bytes = counts->read_bytes };
	sums.kinds[CALL_FILE_WRITE] = (struct work_mark){ .count = counts->writes, .bytes = counts->written_bytes };

	const struct clue *clue = sightings_clue(thread, CAUSE_FILE, (struct interval){ span.start_ns, INT64_MAX });

	sums.kinds[mostly_writes || (clue && clue->where.syncing) ? CALL_FILE_WRITE : CALL_FILE_READ].ns = file_ns;
	sums.kinds[CALL_DISK_READ].bytes = counts->disk_read_bytes;
	sums.kinds[CALL_FAULT].count = counts->faults;
	sums.kinds[CALL_MAJOR_FAULT].count = counts->major_faults;
	return sums;
}

/* WORK_KIND_COUNT for calls that leave no mark. */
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
	const struct history *history = threads_find(evidence->threads, tid);
	struct work_thread thread = { .tid = tid };

	if (!history)
		return;
	memcpy(thread.name, history->name, sizeof(thread.name));
	thread.running_ns = timeline_running_ns(&history->timeline, evidence->frame->span);
	work_add_thread(work, &thread);
}

void marks_gather(const struct evidence *evidence, const struct history *awaited, struct work *work)
{
	const struct frame *frame = evidence->frame;

	*work = (struct work){ .span_ns = frame->span.end_ns - frame->span.start_ns };
	for (const struct tally *tally = frame->tallies; tally; tally = tally->next) {
		const struct history *thread = threads_find(evidence->threads, tally->tid);
		bool blocking = tally->tid == frame->tid || (thread && (thread == awaited || thread->habits.is_frame_thread));
		enum work_kind kind = work_kind_of(tally->kind, blocking);
		struct work_mark mark = tally->mark;

		/* Single reads are not seen, so their longest is the longest spell of them. */
		if (thread && call_cause(tally->kind) == CAUSE_FILE && mark.ns > 0) {
			struct interval spell = timeline_longest_spell(&thread->timeline, frame->span, DOING(CAUSE_FILE));

			mark.longest_ns = MIN(spell.end_ns - spell.start_ns, mark.ns);
		}
		if (kind != WORK_KIND_COUNT)
			work_mark_add(&work->marks[kind], &mark);
	}
	if (evidence->game_work)
		work_add(work, evidence->game_work);
	for (size_t i = 0; i < MIN(evidence->crew->count, WORK_THREADS_MAX); i++)
		add_thread(evidence, evidence->crew->tids[i], work);
	if (!evidence->crew->count)
		add_thread(evidence, frame->tid, work);
}
