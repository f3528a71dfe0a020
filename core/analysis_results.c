#include <stdlib.h>
#include <string.h>

#include "core/analysis_private.h"

bool analysis_peek_frame(struct analysis *analysis, size_t index, struct frame_record *record)
{
	if (index >= analysis->pending.count || analysis->unfocused.end_ns == INT64_MAX ||
	    analysis->holdback.phases.load_is_cut)
		return false;

	const struct frame *frame = pending_frame(&analysis->pending, index);
	int64_t length_ns = frame->span.end_ns - frame->span.start_ns;

	*record = (struct frame_record){
		.frame = frame->number,
		.t_ns = analysis_t_ns(analysis, frame->span.end_ns),
		.length_ns = length_ns,
		.gpu_ns = ABSENT,
		.slow = (analysis->slow_ns || frame->usual_ns) && analysis_is_slow(analysis, frame),
		.cause = CAUSE_UNATTRIBUTED,
		.parts.ns[CAUSE_UNATTRIBUTED] = length_ns,
	};
	return true;
}

void analysis_summarize(struct analysis *analysis, enum summary_scope scope, enum summary_reason reason, int64_t at_ns,
                        struct summary *summary)
{
	stats_summarize(scope == SCOPE_PERIOD ? &analysis->period : analysis_with_held(analysis, &analysis->run), summary);
	summary->scope = scope;
	summary->reason = reason;
	summary->t_ns = analysis_t_ns(analysis, at_ns);
}

void analysis_end_segment(struct analysis *analysis, enum summary_reason reason, int64_t at_ns)
{
	analysis_settle(analysis, false);
	analysis_enter_scenes(analysis, INT64_MAX);
	scenes_end_segment(&analysis->scenes, &analysis->scenes_listener, reason, analysis_t_ns(analysis, at_ns));
}

bool analysis_summarize_segment(struct analysis *analysis, int64_t at_ns, struct summary *summary)
{
	const struct scenes *scenes = &analysis->scenes;

	return scenes->segment_place &&
	       scenes_summarize_segment(scenes, analysis_with_held(analysis, &scenes->segment_stats), REASON_RECOVERED,
	                                analysis_t_ns(analysis, at_ns), summary);
}

const struct definitions *analysis_definitions(const struct analysis *analysis)
{
	return &analysis->definitions;
}

size_t analysis_unnamed_pipelines(struct analysis *analysis, uint64_t *pipelines, size_t capacity)
{
	return pending_unnamed_pipelines(&analysis->pending, pipelines, capacity);
}

const struct stutter_map *analysis_map(const struct analysis *analysis)
{
	return &analysis->scenes.map;
}

struct span_log *analysis_copy_spans(const struct analysis *analysis)
{
	const struct threads *threads = &analysis->threads;
	struct {
		struct span_log log;
		struct span spans[SPAN_STORE_MAX];
		struct thread_name threads[];
	} *copy = malloc(sizeof(*copy) + threads->count * sizeof(struct thread_name));

	if (!copy)
		return NULL;
	copy->log = (struct span_log){ copy->spans, 0, copy->threads, threads->count };
	copy->log.span_count = span_store_copy(&analysis->spans, copy->spans);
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
	view->low_1 = stats_low_1(analysis->scenes.segment_place ? &analysis->scenes.segment_stats : &analysis->run);
	view->gpu_zones.count = view->cpu_zones.count = 0;
	if (analysis->gpu_zones)
		zone_tree_view(&analysis->gpu_zones->tree, &view->gpu_zones);
	if (analysis->cpu_zones)
		zone_tree_view(&analysis->cpu_zones->tree, &view->cpu_zones);
	view->sensors = analysis->sensors;
	view->slow_frames = run->slow_frames;
	view->compiles = run->work.marks[WORK_PIPELINES_BLOCKING].count + run->work.marks[WORK_PIPELINES_BACKGROUND].count;
}

struct zone_table *analysis_copy_zones(const struct analysis *analysis, bool cpu)
{
	if (cpu)
		return analysis->cpu_zones ? zone_tree_copy(&analysis->cpu_zones->tree) : NULL;
	return analysis->gpu_zones ? zone_tree_copy(&analysis->gpu_zones->tree) : NULL;
}
