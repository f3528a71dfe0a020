#include "core/marks.h"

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
	default:
		return WORK_KIND_COUNT;
	}
}

void marks_gather(const struct evidence *evidence, struct work *work)
{
	const struct frame *frame = evidence->frame;

	*work = (struct work){ .span_ns = frame->span.end_ns - frame->span.start_ns };
	for (const struct tally *tally = frame->tallies; tally; tally = tally->next) {
		enum work_kind kind = work_kind_of(tally->kind, tally->tid == frame->tid);

		if (kind != WORK_KIND_COUNT)
			work_mark_add(&work->marks[kind], &tally->mark);
	}
}
