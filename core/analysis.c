#include "core/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"
#include "core/agenda.h"
#include "core/anatomy.h"
#include "core/blame.h"
#include "core/follow.h"
#include "core/marks.h"
#include "core/places.h"
#include "core/recent.h"
#include "core/span_store.h"
#include "core/stats.h"
#include "core/usual.h"

/* A frame waits this long, or for this many more, for its GPU time and for a usual frame time to compare it with. */
#define WAIT_NS (500 * NS_PER_MS)
#define WAIT_FRAMES 32
#define FIRST_FRAMES 8
#define FIRST_WAIT_NS (10 * NS_PER_S)
/* A fence that a later frame waits for shows that the GPU was busy in this one. */
#define FENCE_NEWS_FRAMES 2
/* What threads do just after a frame tells whether it waited for them. */
#define AFTERMATH_NS (15 * NS_PER_MS)
/* A wait this short found its work done already. */
#define BLOCKED_NS (100 * NS_PER_US)
#define LEARN_EVERY_NS (100 * NS_PER_MS)
/* Longer than the watch leaves any thread without a look, so that no stall is learnt as a habit. */
#define STALLS_KEPT_NS (3 * NS_PER_S)
#define ENDED_KEPT_NS (30 * NS_PER_S)
#define PRESSURE_GAP_NS (50 * NS_PER_MS)

struct analysis {
	struct analysis_listener listener;
	int64_t slow_ns;
	int64_t origin_ns, learnt_ns;
	int64_t stall_ended_ns; /* The end of the last frame that was slow by the automatic rule, judged or not. */
	uint64_t presents;
	struct follow follow;
	struct threads threads;
	struct crew crew;
	struct blame blame;
	struct pressure pressure;
	size_t ordinary_run;
	struct totals window;
	uint64_t window_first_frame;
	struct recent recent;
	struct usual usual;
	/* When the GPU was busy: by timestamps, and as far as waits for it tell. */
	struct intervals gpu_timed, gpu_awaited;
	struct intervals stalls, stops;
	struct pending pending;
	struct agenda agenda;
	struct span_store spans;
	struct places_listener places_listener;
	struct places places;
	struct stats run, period;
	struct gpu_tally gpu;
};

struct analysis *analysis_create(const struct analysis_listener *listener)
{
	struct analysis *analysis = calloc(1, sizeof(*analysis));

	if (analysis) {
		analysis->listener = *listener;
		analysis->places_listener = (struct places_listener){ listener->context, listener->segment, listener->scene };
	}
	return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
	if (analysis)
		threads_finish(&analysis->threads);
	free(analysis);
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
	usual_add(&analysis->usual, frame->span.end_ns - frame->span.start_ns);
	if (analysis->usual.added >= USUAL_WARM_FRAMES)
		frame->usual_ns = analysis->usual.usual_ns;
	if (frame->span.end_ns - frame->span.start_ns >= usual_slow_from_ns(analysis->usual.usual_ns))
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

	habits_count_turns(history, look, analysis->presents);
	history_advance(history, look, since);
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

void analysis_add_pressure(struct analysis *analysis, int64_t at_ns, int64_t total_ns)
{
	struct pressure *pressure = &analysis->pressure;

	if (at_ns - pressure->span.end_ns > PRESSURE_GAP_NS)
		*pressure = (struct pressure){ .span.start_ns = at_ns, .first_total_ns = total_ns };
	pressure->span.end_ns = at_ns;
	pressure->last_total_ns = total_ns;
}

const struct crew *analysis_crew(const struct analysis *analysis)
{
	return &analysis->crew;
}

bool analysis_is_alarmed(const struct analysis *analysis, int64_t now_ns, int64_t all_looked_ns)
{
	int64_t usual_ns = analysis->usual.usual_ns;
	/* Half way to being slow. */
	int64_t late_ns = (usual_ns + usual_slow_from_ns(usual_ns)) / 2;

	return now_ns - analysis->follow.last.at_ns >= late_ns || analysis->stall_ended_ns > all_looked_ns;
}

void analysis_add_batch(struct analysis *analysis, const struct gpu_batch *batch)
{
	intervals_add(&analysis->gpu_timed, batch->start_ns, batch->end_ns);
	pending_add_batch(&analysis->pending, batch);
	keep_span(analysis, SPAN_BATCH, batch->queue, "batch", batch->start_ns, batch->end_ns);
}

bool analysis_add_note(struct analysis *analysis, const struct note *note)
{
	struct note plain = *note;

	text_copy_plain(plain.text, note->kind == NOTE_MARK ? GAME_MARK_NAME_BYTES : LABEL_BYTES, note->text);
	if (note->kind != NOTE_ZONE)
		return agenda_add(&analysis->agenda, &plain, pending_frame_at(&analysis->pending, note->at_ns)->span.start_ns);
	keep_span(analysis, SPAN_ZONE, note->tid, plain.text, note->at_ns - note->length_ns, note->at_ns);
	return true;
}

/* Acts on the notes from before the time. Marks go to `work`; if that is NULL, they wait on. */
static void follow_agenda(struct analysis *analysis, int64_t before_ns, struct work *work)
{
	for (struct agenda_item item; agenda_take(&analysis->agenda, before_ns, work != NULL, &item);) {
		const struct note *note = &item.note;
		int64_t t_ns = analysis_t_ns(analysis, note->at_ns);
		struct game_mark mark = { .mark = { note->count, note->bytes, note->length_ns, item.longest_ns } };

		TEXT_COPY_PLAIN(mark.name, note->text);
		if (note->kind == NOTE_SEGMENT)
			places_begin_segment(&analysis->places, &analysis->places_listener, note->text, t_ns);
		else if (note->kind == NOTE_SCENE)
			places_name_scene(&analysis->places, &analysis->places_listener, note->text, t_ns);
		else if (work)
			work_add_game_mark(work, &mark);
	}
}

static void add_to_window(struct analysis *analysis, const struct judged_frame *judged, int64_t t_ns)
{
	struct totals *totals = &analysis->window;

	if (!totals->frames)
		analysis->window_first_frame = judged->number;
	totals_add_frame(totals, judged);
	if (totals->frames < WINDOW_FRAMES)
		return;

	struct window window = {
		.t_ns = t_ns,
		.first_frame = analysis->window_first_frame,
		.last_frame = judged->number,
		.frames = totals->frames,
		.slow_frames = totals->slow_frames,
		.mean_ns = totals->length_ns / WINDOW_FRAMES,
		.max_ns = totals->max_ns,
		.gpu_mean_ns = totals_gpu_mean_ns(totals),
		.bound = totals_bound(totals),
		.parts = totals->parts,
		.work = totals->work,
	};

	analysis->listener.window(analysis->listener.context, &window);
	*totals = (struct totals){ 0 };
}

static struct evidence gather_evidence(struct analysis *analysis, const struct frame *frame, bool is_timed)
{
	struct evidence evidence = {
		.frame = frame,
		.window = frame->span,
		.threads = &analysis->threads,
		.crew = &analysis->crew,
		.gpu_busy = is_timed ? &analysis->gpu_timed : &analysis->gpu_awaited,
		.stops = &analysis->stops,
		.pressure = &analysis->pressure,
		.name_pipeline = analysis->listener.name_pipeline,
	};

	while (evidence.earlier_count < MIN(analysis->ordinary_run, PENDING_KEPT)) {
		const struct frame *earlier = pending_dropped(&analysis->pending, evidence.earlier_count + 1);

		if (earlier->span.end_ns != evidence.window.start_ns)
			break;
		evidence.earlier[evidence.earlier_count++] = earlier;
		evidence.window.start_ns = earlier->span.start_ns;
	}
	return evidence;
}

static void tell_of_frame(const struct analysis *analysis, const struct evidence *evidence,
                          const struct judged_frame *judged, int64_t t_ns)
{
	const struct analysis_listener *listener = &analysis->listener;
	const struct slow_frame *slow = judged->slow;
	struct frame_record record = {
		.frame = judged->number,
		.t_ns = t_ns,
		.length_ns = judged->length_ns,
		.gpu_ns = judged->gpu_ns,
		.slow = slow != NULL,
		.cause = slow ? slow->cause : CAUSE_UNATTRIBUTED,
		.parts = judged->parts,
	};

	if (listener->frame)
		listener->frame(listener->context, &record);
	if (slow) {
		struct anatomy anatomy = { 0 };

		anatomy_pick_threads(evidence, slow->tid, &anatomy);
		span_store_pick(&analysis->spans, (struct interval){ t_ns - judged->length_ns, t_ns }, &anatomy);
		listener->slow(listener->context, slow, &anatomy);
	}
}

static void judge(struct analysis *analysis, const struct frame *frame)
{
	int64_t usual_ns = frame->usual_ns ? frame->usual_ns : analysis->usual.usual_ns;
	int64_t t_ns = analysis_t_ns(analysis, frame->span.end_ns);
	struct judged_frame judged = {
		.number = frame->number,
		.length_ns = frame->span.end_ns - frame->span.start_ns,
		.gpu_ns = pending_gpu_ns(&analysis->pending, frame),
	};
	struct evidence evidence = gather_evidence(analysis, frame, judged.gpu_ns != ABSENT);
	bool is_ordinary = judged.length_ns < usual_slow_from_ns(usual_ns);
	bool is_slow = analysis->slow_ns ? judged.length_ns >= analysis->slow_ns : !is_ordinary;
	struct slow_frame slow;
	struct work game_work;

	if (analysis->agenda.count) {
		game_work = (struct work){ 0 };
		follow_agenda(analysis, frame->span.end_ns, &game_work);
		evidence.game_work = &game_work;
	}
	if (is_slow) {
		slow = (struct slow_frame){
			.frame = frame->number,
			.t_ns = t_ns,
			.length_ns = judged.length_ns,
			.usual_ns = usual_ns,
			.gpu_ns = judged.gpu_ns,
		};
		judged.slow = &slow;
	}
	blame_frame(&analysis->blame, &evidence, is_ordinary, &judged, is_slow ? &slow : NULL);
	analysis->ordinary_run = is_ordinary ? analysis->ordinary_run + 1 : 0;
	if (!is_ordinary)
		intervals_add(&analysis->stalls, evidence.window.start_ns, frame->span.end_ns);
	tell_of_frame(analysis, &evidence, &judged, t_ns);
	if (is_slow && slow.cause == CAUSE_STOPPED)
		return;
	stats_add(&analysis->run, &judged);
	stats_add(&analysis->period, &judged);
	places_add_frame(&analysis->places, &analysis->places_listener, &judged, t_ns);
	recent_add(&analysis->recent, &judged);
	add_to_window(analysis, &judged, t_ns);
}

static bool is_ready(const struct analysis *analysis, const struct frame *frame, int64_t looked_ns)
{
	size_t later_frames = analysis->pending.count - 1;

	if (frame->span.end_ns > looked_ns)
		return false;
	/* A game's first frames are often its longest, and are no measure of themselves. */
	if (analysis->usual.added < FIRST_FRAMES && looked_ns - frame->span.end_ns < FIRST_WAIT_NS)
		return false;
	if (later_frames >= WAIT_FRAMES || looked_ns - frame->span.end_ns >= WAIT_NS)
		return true;
	if (analysis->usual.added < USUAL_WARM_FRAMES || looked_ns - frame->span.end_ns < AFTERMATH_NS)
		return false;
	return frame->gpu_timing ? frame->batches_seen == frame->batches : later_frames >= FENCE_NEWS_FRAMES;
}

/* Of the time that no slow frame's window can reach back into. */
static void learn_and_forget(struct analysis *analysis)
{
	const struct frame *oldest = pending_dropped(&analysis->pending, PENDING_KEPT);
	int64_t until_ns = oldest->span.start_ns;

	if (until_ns - analysis->learnt_ns < LEARN_EVERY_NS)
		return;
	habits_learn(&analysis->threads, &analysis->stalls, until_ns, oldest, &analysis->crew);
	threads_forget_before(&analysis->threads, until_ns, until_ns);
	intervals_forget_before(&analysis->gpu_timed, until_ns);
	intervals_forget_before(&analysis->gpu_awaited, until_ns);
	intervals_forget_before(&analysis->stops, until_ns);
	intervals_forget_before(&analysis->stalls, until_ns - STALLS_KEPT_NS);
	analysis->learnt_ns = until_ns;
}

void analysis_advance(struct analysis *analysis, int64_t looked_ns, bool all)
{
	struct pending *pending = &analysis->pending;

	while (pending->count > 0 && (all || is_ready(analysis, pending_frame(pending, 0), looked_ns))) {
		judge(analysis, pending_frame(pending, 0));
		pending_drop_oldest(pending);
		learn_and_forget(analysis);
	}
	/* With no frame before it, a name belongs to the one in progress. */
	if (!pending->count)
		follow_agenda(analysis, looked_ns, NULL);
	/* A minimised game ends no frames, and may go on starting threads. */
	if (!pending->count && looked_ns - analysis->follow.last.at_ns > ENDED_KEPT_NS)
		threads_forget_before(&analysis->threads, 0, looked_ns - ENDED_KEPT_NS);
}

void analysis_summarize(struct analysis *analysis, enum summary_scope scope, enum summary_reason reason, int64_t at_ns,
                        struct summary *summary)
{
	stats_summarize(scope == SCOPE_PERIOD ? &analysis->period : &analysis->run, summary);
	summary->gpu = analysis->gpu;
	summary->scope = scope;
	summary->reason = reason;
	summary->t_ns = analysis_t_ns(analysis, at_ns);
	if (scope == SCOPE_PERIOD)
		stats_clear(&analysis->period);
}

void analysis_end_segment(struct analysis *analysis, enum summary_reason reason, int64_t at_ns)
{
	follow_agenda(analysis, INT64_MAX, NULL);
	places_end_segment(&analysis->places, &analysis->places_listener, reason, analysis_t_ns(analysis, at_ns));
}

bool analysis_summarize_segment(const struct analysis *analysis, int64_t at_ns, struct summary *summary)
{
	return places_summarize_segment(&analysis->places, REASON_RECOVERED, analysis_t_ns(analysis, at_ns), summary);
}

const struct stutter_map *analysis_map(const struct analysis *analysis)
{
	return &analysis->places.map;
}

struct span_log *analysis_copy_spans(const struct analysis *analysis)
{
	const struct threads *threads = &analysis->threads;
	struct {
		struct span_log log;
		struct span spans[COUNT_OF(analysis->spans.spans)];
		struct thread_name threads[];
	} *copy = malloc(sizeof(*copy) + threads->count * sizeof(struct thread_name));

	if (!copy)
		return NULL;
	copy->log = (struct span_log){ copy->spans, 0, copy->threads, threads->count };
	for (size_t i = 0; i < COUNT_OF(copy->spans); i++)
		if (analysis->spans.spans[i].length_ns)
			copy->spans[copy->log.span_count++] = analysis->spans.spans[i];
	for (size_t i = 0; i < threads->count; i++) {
		copy->threads[i].tid = threads->all[i]->tid;
		memcpy(copy->threads[i].name, threads->all[i]->name, sizeof(copy->threads[i].name));
	}
	return &copy->log;
}

void analysis_view(const struct analysis *analysis, int64_t at_ns, struct live_view *view)
{
	const struct totals *run = &analysis->run.totals;

	recent_view(&analysis->recent, analysis_t_ns(analysis, at_ns), view);
	view->usual_ms = analysis->usual.usual_ns ? ns_to_ms(analysis->usual.usual_ns) : NAN;
	view->low_1 = stats_low_1(analysis->places.segment_place ? &analysis->places.segment_stats : &analysis->run);
	view->slow_frames = run->slow_frames;
	view->compiles = run->work.marks[WORK_PIPELINES_BLOCKING].count + run->work.marks[WORK_PIPELINES_BACKGROUND].count;
}

void analysis_inspect(struct analysis *analysis, __attribute__((unused)) bool zones,
                      const struct counter_list *counter_list)
{
	analysis->gpu.counter_list = counter_list;
}

void analysis_add_commands(struct analysis *analysis, __attribute__((unused)) int64_t at_ns,
                           const struct command_tally *commands)
{
	analysis->gpu.counted_frames++;
	command_tally_add(&analysis->gpu.commands, commands);
}

struct zone_table *analysis_copy_zones(__attribute__((unused)) const struct analysis *analysis,
                                       __attribute__((unused)) bool cpu)
{
	return NULL;
}
