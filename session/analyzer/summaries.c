#include "session/analyzer/summaries.h"

#include <stdlib.h>

#include "session/analyzer/ab_trials.h"
#include "session/session.h"
#include "session/writer/writer.h"

#define CHECKPOINT_EVERY_NS (400 * NS_PER_MS)
/* A slow frame, or a new segment or scene, brings the next checkpoint forward, to this long after the last. */
#define EARLY_CHECKPOINT_AFTER_NS (30 * NS_PER_MS)
#define FOCUS_SUMMARY_EVERY_NS (60 * NS_PER_S)

static int64_t device_destroyed_ns;

static void write_zones(const struct gatherer *gatherer, enum summary_reason reason)
{
	struct zones_event event = {
		.t_ns = analysis_t_ns(gatherer->analysis, gatherer->now_ns),
		.is_last = reason == REASON_EXIT || reason == REASON_CRASH,
	};

	/* The tables are large, so a disk that lags gets no more of them. */
	if (!event.is_last && writer_is_behind())
		return;
	event.gpu = analysis_copy_zones(gatherer->analysis, false);
	event.cpu = analysis_copy_zones(gatherer->analysis, true);
	if ((event.gpu || event.cpu) && writer_add(EVENT_ZONES, &event, sizeof(event)))
		return;
	free(event.gpu);
	free(event.cpu);
}

static void write_checkpoint(const struct gatherer *gatherer, const struct frame_log *frame_log)
{
	static struct checkpoint checkpoint;
	const struct stutter_map *map = analysis_map(gatherer->analysis);

	checkpoint.last_frame = frame_log->last_judged;
	checkpoint.device_destroyed = device_destroyed_ns > analysis_last_present(gatherer->analysis)->at_ns;
	analysis_list_unsettled(gatherer->analysis, &checkpoint.unsettled);
	checkpoint.has_segment = analysis_summarize_segment(gatherer->analysis, gatherer->now_ns, &checkpoint.segment);
	if (map->count)
		checkpoint.map = *map;
	writer_add(EVENT_CHECKPOINT, &checkpoint,
	           offsetof(struct checkpoint, map.places) + map->count * sizeof(struct place));
}

static void summarize(const struct gatherer *gatherer, const struct frame_log *frame_log, enum summary_scope scope,
                      enum summary_reason reason)
{
	static struct summary summary;
	const struct stutter_map *map = analysis_map(gatherer->analysis);

	analysis_summarize(gatherer->analysis, scope, reason, gatherer->now_ns, &summary);
	if (reason != REASON_RECOVERED)
		OBSERVE(gatherer->analysis, SUMMARY, .summary = { gatherer->now_ns, scope, reason });
	/* A minimised game has nothing to say each minute. */
	if (!summary.frames && scope == SCOPE_PERIOD)
		return;
	if (reason != REASON_RECOVERED && map->count)
		writer_add(EVENT_MAP, map, sizeof(*map));
	if (reason != REASON_RECOVERED && scope == SCOPE_RUN) {
		write_zones(gatherer, reason);
		writer_add(EVENT_RANKING, NULL, 0);
	}
	/* Any summary of the run becomes the recovered one if the events cannot take it. */
	if (scope == SCOPE_RUN)
		write_checkpoint(gatherer, frame_log);
	writer_add(EVENT_SUMMARY, &summary, sizeof(summary));
}

/* It rises with each slow frame, and each visit to a segment or a scene. */
static uint64_t count_event(const struct gatherer *gatherer, const struct frame_log *frame_log)
{
	const struct stutter_map *map = analysis_map(gatherer->analysis);
	uint64_t update = frame_log->last_slow;

	for (size_t i = 0; i < map->count; i++)
		update += map->places[i].visits;
	return update;
}

static void update_checkpoints(const struct gatherer *gatherer, const struct frame_log *frame_log, uint32_t asked)
{
	static int64_t routine_ns, written_ns;
	static uint64_t written_event;
	int64_t now_ns = gatherer->now_ns;
	uint64_t update = count_event(gatherer, frame_log);
	bool is_asked = asked & (REQUESTS_FOR_ALL_FRAMES | REQUEST_FOCUS_LOST);
	bool is_routine = is_asked || now_ns - routine_ns >= CHECKPOINT_EVERY_NS;
	bool is_due = is_asked || (is_routine && !gather_is_idle(gatherer));

	if (is_due && !(asked & REQUEST_CRASH))
		write_zones(gatherer, REASON_RECOVERED);
	if (is_due ||
	    (update != written_event && now_ns - written_ns >= EARLY_CHECKPOINT_AFTER_NS && !writer_is_behind())) {
		summarize(gatherer, frame_log, SCOPE_RUN, REASON_RECOVERED);
		written_ns = now_ns;
		written_event = update;
	}
	if (is_routine) {
		crash_guard();
		routine_ns = now_ns;
	}
}

void summaries_update(const struct gatherer *gatherer, const struct frame_log *frame_log, const struct config *config,
                      uint32_t asked, const struct crash *crash)
{
	/* When each was last written. */
	static int64_t period_t_ns, focus_summary_ns;
	int64_t now_ns = gatherer->now_ns, t_ns = analysis_t_ns(gatherer->analysis, now_ns);
	int64_t period_ns = (int64_t)(config->summary_s * NS_PER_S);
	enum summary_reason end = (asked & REQUEST_CRASH) ? REASON_CRASH : REASON_EXIT;

	if (asked & REQUEST_FLUSH)
		device_destroyed_ns = now_ns;
	if (period_ns && t_ns - period_t_ns >= period_ns) {
		summarize(gatherer, frame_log, SCOPE_PERIOD, REASON_TIMER);
		period_t_ns = t_ns - (t_ns - period_t_ns) % period_ns;
	}
	if (asked & REQUEST_FOCUS_LOST && (!focus_summary_ns || now_ns - focus_summary_ns >= FOCUS_SUMMARY_EVERY_NS)) {
		summarize(gatherer, frame_log, SCOPE_RUN, REASON_FOCUS);
		focus_summary_ns = now_ns;
	}
	if (asked & REQUEST_DEVICE_LOST)
		summarize(gatherer, frame_log, SCOPE_RUN, REASON_DEVICE_LOST);
	if (asked & REQUEST_CRASH)
		writer_add(EVENT_CRASH, crash, sizeof(*crash));
	/* A game may recover from a fault. If it does not, the checkpoint below has its segment. */
	if (asked & REQUEST_EXIT || (asked & REQUEST_CRASH && crash->is_certain)) {
		trials_end(t_ns);
		OBSERVE(gatherer->analysis, SEGMENT_END, .segment_end = { now_ns, SCOPE_SEGMENT, end });
	}
	if (asked & (REQUEST_EXIT | REQUEST_CRASH))
		summarize(gatherer, frame_log, SCOPE_RUN, end);
	if (!(asked & REQUEST_EXIT))
		update_checkpoints(gatherer, frame_log, asked);
}
