#include <stdlib.h>

#include "base/macros.h"
#include "base/sparse.h"
#include "base/text.h"
#include "core/analysis_state.h"
#include "core/marks.h"

/* A wait this short found its work done already. */
#define BLOCKED_NS (100 * NS_PER_US)

struct analysis *analysis_create(const struct analysis_listener *listener)
{
	struct analysis *analysis = sparse_create(sizeof(*analysis));

	if (analysis) {
		analysis->listener = *listener;
		analysis->places_listener = (struct places_listener){ listener->context, listener->segment, listener->scene };
	}
	return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
	if (!analysis)
		return;
	threads_finish(&analysis->threads);
	holdback_finish(&analysis->holdback);
	free(analysis->commands);
	gpu_zones_destroy(analysis->gpu_zones);
	cpu_zones_destroy(analysis->cpu_zones);
	sample_store_destroy(analysis->samples);
	sparse_destroy(analysis, sizeof(*analysis));
}

void analysis_inspect(struct analysis *analysis, bool zones, const struct counter_list *counter_list)
{
	if (zones || counter_list)
		analysis->gpu_zones = gpu_zones_create(zones, counter_list);
}

void analysis_start_sampling(struct analysis *analysis, const struct sample_listener *listener,
                             const struct stack_table *stacks, int64_t period_ns)
{
	if (!analysis->samples)
		analysis->samples = sample_store_create(listener, stacks, &analysis->origin_ns);
	sample_store_start(analysis->samples, period_ns);
}

void analysis_stop_sampling(struct analysis *analysis, int64_t at_ns)
{
	sample_store_stop(analysis->samples, at_ns);
}

void analysis_add_sample(struct analysis *analysis, const struct sample *sample)
{
	sample_store_add(analysis->samples, sample);
}

void analysis_complete_samples(struct analysis *analysis, int64_t until_ns)
{
	sample_store_complete(analysis->samples, until_ns);
}

void analysis_set_slow_ns(struct analysis *analysis, int64_t slow_ns)
{
	analysis->slow_ns = slow_ns;
}

const struct present *analysis_last_present(const struct analysis *analysis)
{
	return &analysis->follow.last;
}

int64_t analysis_t_ns(const struct analysis *analysis, int64_t at_ns)
{
	return analysis->presents ? MAX(at_ns - analysis->origin_ns, 0) : 0;
}

/* From this length on, a frame is worth a look at all threads. A `slow_ms` that makes ordinary frames slow is passed
 * over, since the looks would never stop. */
static int64_t stall_from_ns(const struct analysis *analysis)
{
	int64_t usual_ns = analysis->usual.usual_ns, automatic_ns = usual_slow_from_ns(usual_ns);

	return analysis->slow_ns > usual_ns * 11 / 10 ? MIN(analysis->slow_ns, automatic_ns) : automatic_ns;
}

bool analysis_add_present(struct analysis *analysis, const struct present *present, uint64_t focused_window)
{
	if (pending_is_full(&analysis->pending))
		return false;
	if (!analysis->presents) {
		analysis->presents = 1;
		analysis->origin_ns = present->at_ns;
	}

	enum follow_verdict verdict = follow_present(&analysis->follow, present, focused_window);

	/* With one window, the numbers stay those of the game's own count. */
	if (present->lost && present->only_window)
		analysis->presents += present->lost + 1;
	if (verdict == FOLLOW_RESTART)
		pending_restart(&analysis->pending, present);
	if (verdict != FOLLOW_FRAME)
		return true;

	struct frame *frame = pending_end_frame(&analysis->pending, present);

	frame->number = ++analysis->presents;
	usual_set_limit(&analysis->usual, present->limit_ns);
	usual_add(&analysis->usual, frame->span.end_ns - frame->span.start_ns);
	if (analysis->usual.added >= USUAL_WARM_FRAMES)
		frame->usual_ns = analysis->usual.usual_ns;
	frame->limit_ns = present->limit_ns;
	if (frame->span.end_ns - frame->span.start_ns >= stall_from_ns(analysis))
		analysis->stall_ended_ns = frame->span.end_ns;
	return true;
}

static void keep_span(struct analysis *analysis, enum span_kind kind, int32_t lane, const char *name, int64_t start_ns,
                      int64_t end_ns)
{
	struct interval stretch = { analysis_t_ns(analysis, start_ns), analysis_t_ns(analysis, end_ns) };

	span_store_add(&analysis->spans, kind, lane, name, stretch);
}

static void note_gpu_wait(struct analysis *analysis, const struct call *call)
{
	if (call->not_ready || call->end_ns - call->start_ns >= BLOCKED_NS)
		intervals_add(&analysis->gpu_awaited, call->submitted_ns ? call->submitted_ns : call->start_ns, call->end_ns);
}

void analysis_add_look(struct analysis *analysis, const struct look *look, const struct calls_since *since)
{
	struct history *history = threads_get(&analysis->threads, look->tid);

	if (!history)
		return;
	for (const struct call *call = since->calls; call < since->calls + since->count; call++) {
		if (call->kind == CALL_GPU_WAIT)
			note_gpu_wait(analysis, call);
		if (call->unfinished)
			continue;
		pending_add_call(&analysis->pending, look->tid, call);
		keep_span(analysis, SPAN_CALL, look->tid, call->function, call->start_ns, call->end_ns);
	}
	if (since->sums) {
		/* Calls are summed only once the ring has filled, which is after those that it held. */
		int64_t from_ns = since->count ? since->calls[0].start_ns : history->at_ns;

		pending_add_sums(&analysis->pending, look->tid, since->sums,
		                 (struct interval){ MIN(from_ns, look->at_ns - 1), look->at_ns });
	}

	struct interval span = { history->at_ns, look->at_ns };
	int64_t cpu_before_ns = history->cpu_ns;

	habits_count_turns(history, look, analysis->presents);
	history_advance(history, look, since);
	sample_store_add_look(analysis->samples, history, look, span.start_ns, cpu_before_ns);
	if (look->counts && look->owner != OWNER_CULPRIT) {
		span.start_ns = MIN(span.start_ns ? span.start_ns : look->born_after_ns, span.end_ns - 1);

		struct call_sums sums = marks_from_counts(history, look->counts, span);

		/* Counts that took no time worth seeing may have gathered since they were last read. */
		if (look->counted_since_ns && !look->kernel_share && !sums.kinds[CALL_FILE_READ].ns &&
		    !sums.kinds[CALL_FILE_WRITE].ns)
			span.start_ns = MIN(look->counted_since_ns, span.start_ns);
		pending_add_sums(&analysis->pending, look->tid, &sums, span);
	}
}

void analysis_add_stop(struct analysis *analysis, struct interval stop)
{
	intervals_add(&analysis->stops, stop.start_ns, stop.end_ns);
}

void analysis_add_pressure(struct analysis *analysis, const struct pressure_sample *sample)
{
	pressure_add(&analysis->pressure, sample);
}

void analysis_add_sensors(struct analysis *analysis, int64_t at_ns, const struct sensors *sensors, uint32_t fresh)
{
	struct sensors read = *sensors;

	read.present &= fresh;
	analysis->sensors = *sensors;
	sensor_signs_add(&analysis->sensor_signs, at_ns, &read);
}

void analysis_add_vram_budget(struct analysis *analysis, int64_t at_ns, int64_t used_bytes, int64_t budget_bytes)
{
	sensor_signs_add_budget(&analysis->sensor_signs, at_ns, used_bytes, budget_bytes);
}

const struct crew *analysis_crew(const struct analysis *analysis)
{
	return &analysis->crew;
}

bool analysis_is_alarmed(const struct analysis *analysis, int64_t now_ns, int64_t all_looked_ns)
{
	int64_t late_ns = (analysis->usual.usual_ns + stall_from_ns(analysis)) / 2;

	return now_ns - analysis->follow.last.at_ns >= late_ns || analysis->stall_ended_ns > all_looked_ns;
}

void analysis_add_batch(struct analysis *analysis, const struct gpu_batch *batch)
{
	intervals_add(&analysis->gpu_timed, batch->start_ns, batch->end_ns);
	pending_add_batch(&analysis->pending, batch);
	keep_span(analysis, SPAN_BATCH, batch->queue, "batch", batch->start_ns, batch->end_ns);
	idle_meter_add_batch(&analysis->idle, batch);
	if (analysis->gpu_zones)
		step_store_add(&analysis->gpu_zones->store, batch);
}

void analysis_add_display(struct analysis *analysis, const struct display_tally *news)
{
	display_tally_add(&analysis->display, news);
}

void analysis_add_commands(struct analysis *analysis, int64_t at_ns, const struct command_tally *commands)
{
	if (!analysis->commands)
		analysis->commands = calloc(1, sizeof(*analysis->commands));
	if (analysis->commands)
		command_log_add(analysis->commands, at_ns, commands);
}

bool analysis_add_note(struct analysis *analysis, const struct note *note)
{
	struct note plain = *note;

	text_copy_plain(plain.text, note->kind == NOTE_MARK ? GAME_MARK_NAME_BYTES : LABEL_BYTES, note->text);
	if (note->kind != NOTE_ZONE && note->kind != NOTE_ZONE_OPEN)
		return agenda_add(&analysis->agenda, &plain, pending_frame_at(&analysis->pending, note->at_ns)->span.start_ns);
	keep_span(analysis, SPAN_ZONE, note->tid, plain.text, note->at_ns - note->length_ns, note->at_ns);
	if (!analysis->cpu_zones)
		analysis->cpu_zones = cpu_zones_create();
	if (analysis->cpu_zones)
		cpu_zones_add_note(analysis->cpu_zones, &plain, &analysis->threads, analysis->samples);
	return analysis->cpu_zones != NULL;
}
