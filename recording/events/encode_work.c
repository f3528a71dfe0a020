/* Work marks, as a member of events. */
#include "recording/events/emit.h"
#include "recording/events/encode.h"
#include "recording/words.h"

static void add_mark_fields(struct text *json, const struct work_mark *mark)
{
	if (mark->ns > 0)
		emit_ms(json, "ms", mark->ns);
	if (mark->count > 0)
		emit_count(json, "count", mark->count);
	if (mark->bytes > 0)
		emit_count(json, "bytes", mark->bytes);
	if (mark->longest_ns > 0)
		emit_ms(json, "longest_ms", mark->longest_ns);
}

static void add_game_marks(struct text *json, const struct work *work)
{
	emit_open(json, "marks", '[');
	for (size_t i = 0; i < work->game_mark_count; i++) {
		emit_open(json, NULL, '{');
		emit_string(json, "name", work->game_marks[i].name);
		add_mark_fields(json, &work->game_marks[i].mark);
		emit_close(json, '}');
	}
	emit_close(json, ']');
}

static void add_threads(struct text *json, const struct work *work)
{
	emit_open(json, "threads", '[');
	for (size_t i = 0; i < work->thread_count; i++) {
		const struct work_thread *thread = &work->threads[i];

		emit_open(json, NULL, '{');
		emit_string(json, "name", thread->name);
		if (thread->tid > 0)
			emit_count(json, "tid", thread->tid);
		emit_ms(json, "running_ms", thread->running_ns);
		emit_real(json, "share", thread_share(work, thread), 3);
		emit_close(json, '}');
	}
	emit_close(json, ']');
}

void encode_work(struct text *json, const struct work *work)
{
	if (!work_has_marks(work) && work->thread_count == 0)
		return;
	emit_open(json, "work", '{');
	for (enum work_kind kind = 0; kind < WORK_KIND_COUNT; kind++) {
		if (mark_is_empty(&work->marks[kind]))
			continue;
		emit_open(json, work_kind_name(kind), '{');
		add_mark_fields(json, &work->marks[kind]);
		emit_close(json, '}');
	}
	if (work->game_mark_count > 0)
		add_game_marks(json, work);
	if (work->span_ns > 0)
		emit_ms(json, "span_ms", work->span_ns);
	if (work->thread_count > 0)
		add_threads(json, work);
	emit_close(json, '}');
}
