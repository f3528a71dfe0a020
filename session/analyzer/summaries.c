#include "session/analyzer/summaries.h"

#include <stdlib.h>

#define CHECKPOINT_EVERY_NS (400 * NS_PER_MS)
/* A slow frame, or a new segment or scene, brings the next checkpoint forward, to this long after the last. */
#define EARLY_CHECKPOINT_AFTER_NS (30 * NS_PER_MS)
#define FOCUS_SUMMARY_EVERY_NS (60 * NS_PER_S)

static void write_zones(struct summaries *summaries, enum summary_reason reason)
{
	struct zones_event event = {
		.t_ns = analysis_t_ns(summaries->analysis, summaries->now_ns),
		.is_last = reason == REASON_EXIT || reason == REASON_CRASH,
	};

	/* The tables are large, so they are skipped while the disk lags. */
	if (!event.is_last && writer_is_behind(summaries->writer))
		return;
	event.gpu = analysis_copy_zones(summaries->analysis, false);
	event.cpu = analysis_copy_zones(summaries->analysis, true);
	if ((event.gpu || event.cpu) && writer_add(summaries->writer, EVENT_ZONES, &event, sizeof(event)))
		return;
	free(event.gpu);
	free(event.cpu);
}

static void write_checkpoint(struct summaries *summaries)
{
	struct checkpoint *checkpoint = &summaries->checkpoint;
	const struct stutter_map *map = analysis_map(summaries->analysis);

	checkpoint->last_frame = summaries->frame_log->last_judged;
	checkpoint->device_destroyed = summaries->device_destroyed_ns > analysis_last_present(summaries->analysis)->at_ns;
	analysis_list_unsettled(summaries->analysis, &checkpoint->unsettled);
	checkpoint->has_segment = analysis_summarize_segment(summaries->analysis, summaries->now_ns, &checkpoint->segment);
	if (map->count)
		checkpoint->map = *map;
	writer_add(summaries->writer, EVENT_CHECKPOINT, checkpoint,
	           offsetof(struct checkpoint, map.places) + map->count * sizeof(struct place));
}

static void summarize(struct summaries *summaries, enum summary_scope scope, enum summary_reason reason)
{
	struct summary *summary = &summaries->summary;
	const struct stutter_map *map = analysis_map(summaries->analysis);

	analysis_summarize(summaries->analysis, scope, reason, summaries->now_ns, summary);
	if (reason != REASON_RECOVERED)
		OBSERVE(summaries->analysis, SUMMARY, .summary = { summaries->now_ns, scope, reason });
	/* A period with no frames, as when the game is minimised, gets no summary. */
	if (!summary->frames && scope == SCOPE_PERIOD)
		return;
	if (reason != REASON_RECOVERED && map->count)
		writer_add(summaries->writer, EVENT_MAP, map, sizeof(*map));
	if (reason != REASON_RECOVERED && scope == SCOPE_RUN) {
		write_zones(summaries, reason);
		writer_add(summaries->writer, EVENT_RANKING, NULL, 0);
	}
	/* If the events file cannot take this summary of the run, readers recover it from the checkpoint. */
	if (scope == SCOPE_RUN)
		write_checkpoint(summaries);
	writer_add(summaries->writer, EVENT_SUMMARY, summary, sizeof(*summary));
}

/* Returns a count that rises with each slow frame, and with each visit to a segment or a scene. */
static uint64_t count_changes(struct summaries *summaries)
{
	const struct stutter_map *map = analysis_map(summaries->analysis);
	uint64_t changes = summaries->frame_log->last_slow;

	for (size_t i = 0; i < map->count; i++)
		changes += map->places[i].visits;
	return changes;
}

static void update_checkpoints(struct summaries *summaries, enum request_kind asked, bool is_idle)
{
	int64_t now_ns = summaries->now_ns;
	uint64_t changes = count_changes(summaries);
	bool is_requested = request_needs_all_frames(asked) || asked == REQUEST_FOCUS_LOST;
	bool is_routine = is_requested || now_ns - summaries->routine_ns >= CHECKPOINT_EVERY_NS;
	bool is_due = is_requested || (is_routine && !is_idle);

	if (is_due && asked != REQUEST_CRASH)
		write_zones(summaries, REASON_RECOVERED);
	if (is_due ||
	    (changes != summaries->checkpoint_changes && now_ns - summaries->checkpoint_ns >= EARLY_CHECKPOINT_AFTER_NS &&
	     !writer_is_behind(summaries->writer))) {
		summarize(summaries, SCOPE_RUN, REASON_RECOVERED);
		summaries->checkpoint_ns = now_ns;
		summaries->checkpoint_changes = changes;
	}
	if (is_routine) {
		crash_guard();
		summaries->routine_ns = now_ns;
	}
}

void summaries_update(struct summaries *summaries, const struct gatherer *gatherer, const struct config *config,
                      const struct request *request)
{
	enum request_kind asked = request->kind;
	int64_t now_ns = gatherer->now_ns, t_ns = analysis_t_ns(gatherer->analysis, now_ns);
	int64_t period_ns = (int64_t)(config->summary_s * NS_PER_S);
	enum summary_reason end = asked == REQUEST_CRASH ? REASON_CRASH : REASON_EXIT;

	summaries->analysis = gatherer->analysis;
	summaries->now_ns = now_ns;
	if (asked == REQUEST_DEVICE_DESTROYED)
		summaries->device_destroyed_ns = now_ns;
	if (period_ns && t_ns - summaries->period_t_ns >= period_ns) {
		summarize(summaries, SCOPE_PERIOD, REASON_TIMER);
		summaries->period_t_ns = t_ns - (t_ns - summaries->period_t_ns) % period_ns;
	}
	if (asked == REQUEST_FOCUS_LOST &&
	    (!summaries->focus_summary_ns || now_ns - summaries->focus_summary_ns >= FOCUS_SUMMARY_EVERY_NS)) {
		summarize(summaries, SCOPE_RUN, REASON_FOCUS);
		summaries->focus_summary_ns = now_ns;
	}
	if (asked == REQUEST_DEVICE_LOST)
		summarize(summaries, SCOPE_RUN, REASON_DEVICE_LOST);
	if (asked == REQUEST_CRASH)
		writer_add(summaries->writer, EVENT_CRASH, &request->crash, sizeof(request->crash));
	/* A game may recover from a fault. If it does not, the checkpoint below has its segment. */
	if (asked == REQUEST_EXIT || (asked == REQUEST_CRASH && request->crash.is_certain)) {
		ab_trials_end(summaries->trials, t_ns);
		OBSERVE(summaries->analysis, SEGMENT_END, .segment_end = { now_ns, SCOPE_SEGMENT, end });
	}
	if (request_ends_run(asked))
		summarize(summaries, SCOPE_RUN, end);
	if (asked != REQUEST_EXIT)
		update_checkpoints(summaries, asked, gather_is_idle(gatherer));
}
