#include <stdlib.h>

#include "base/macros.h"
#include "base/sparse.h"
#include "base/text.h"
#include "core/analysis_state.h"
#include "core/blame/work_marks.h"

/* A wait this short found its work done already. */
#define BLOCKED_NS (100 * NS_PER_US)

struct analysis *analysis_create(const struct analysis_listener *listener)
{
	struct analysis *analysis = sparse_create(sizeof(*analysis));

	if (analysis) {
		analysis->listener = *listener;
		analysis->scenes_listener = (struct scenes_listener){ listener->context, listener->segment, listener->scene };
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

	enum window_verdict verdict = window_choice_add_present(&analysis->follow, present, focused_window);

	/* With one window, the numbers stay those of the game's own count. */
	if (present->lost && present->only_window)
		analysis->presents += present->lost + 1;
	if (verdict == WINDOW_RESTART)
		pending_restart(&analysis->pending, present);
	if (verdict != WINDOW_FRAME)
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

void analysis_add_thread_sample(struct analysis *analysis, const struct thread_sample *thread_sample,
                                const struct calls_since *since)
{
	struct thread_state *state = threads_get(&analysis->threads, thread_sample->tid);

	if (!state)
		return;
	for (const struct call *call = since->calls; call < since->calls + since->count; call++) {
		if (call->kind == CALL_GPU_WAIT)
			note_gpu_wait(analysis, call);
		if (call->unfinished)
			continue;
		pending_add_call(&analysis->pending, thread_sample->tid, call);
		keep_span(analysis, SPAN_CALL, thread_sample->tid, call->function, call->start_ns, call->end_ns);
	}
	if (since->sums) {
		/* Calls are summed only once the ring has filled, which is after those that it held. */
		int64_t from_ns = since->count ? since->calls[0].start_ns : state->at_ns;

		pending_add_sums(&analysis->pending, thread_sample->tid, since->sums,
		                 (struct interval){ MIN(from_ns, thread_sample->at_ns - 1), thread_sample->at_ns });
	}

	struct interval span = { state->at_ns, thread_sample->at_ns };
	int64_t cpu_before_ns = state->cpu_ns;

	baseline_count_timeslices(state, thread_sample, analysis->presents);
	thread_state_advance(state, thread_sample, since);
	sample_store_add_thread_sample(analysis->samples, state, thread_sample, span.start_ns, cpu_before_ns);
	if (thread_sample->counts && thread_sample->owner != OWNER_CULPRIT) {
		span.start_ns = MIN(span.start_ns ? span.start_ns : thread_sample->born_after_ns, span.end_ns - 1);

		struct call_sums sums = work_marks_from_counts(state, thread_sample->counts, span);

		/* Counts that took no time worth seeing may have gathered since they were last read. */
		if (thread_sample->counted_since_ns && !thread_sample->kernel_share && !sums.kinds[CALL_FILE_READ].ns &&
		    !sums.kinds[CALL_FILE_WRITE].ns)
			span.start_ns = MIN(thread_sample->counted_since_ns, span.start_ns);
		pending_add_sums(&analysis->pending, thread_sample->tid, &sums, span);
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

const struct frame_threads *analysis_frame_threads(const struct analysis *analysis)
{
	return &analysis->frame_threads;
}

bool analysis_wants_full_poll(const struct analysis *analysis, int64_t now_ns, int64_t all_polled_ns)
{
	int64_t late_ns = (analysis->usual.usual_ns + stall_from_ns(analysis)) / 2;

	return now_ns - analysis->follow.last.at_ns >= late_ns || analysis->stall_ended_ns > all_polled_ns;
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

void analysis_add_display(struct analysis *analysis, const struct display_totals *event)
{
	display_totals_add(&analysis->display, event);
}

void analysis_add_commands(struct analysis *analysis, int64_t at_ns, const struct command_totals *commands)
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
		return pending_markers_add(&analysis->markers, &plain,
		                           pending_frame_at(&analysis->pending, note->at_ns)->span.start_ns);
	keep_span(analysis, SPAN_ZONE, note->tid, plain.text, note->at_ns - note->length_ns, note->at_ns);
	if (!analysis->cpu_zones)
		analysis->cpu_zones = cpu_zones_create();
	if (analysis->cpu_zones)
		cpu_zones_add_note(analysis->cpu_zones, &plain, &analysis->threads, analysis->samples);
	return analysis->cpu_zones != NULL;
}
