#include "recording/import/series_judge.h"

#include <stdlib.h>

#include "core/frames/usual.h"
#include "core/phases/phases.h"

static float longest_unmarked_ms(const struct series *series)
{
	float longest_ms = 0;

	for (size_t i = 0; i < series->count; i++)
		if (series->causes[i] == SERIES_NOT_SLOW && series->frames[i].ms > longest_ms)
			longest_ms = series->frames[i].ms;
	return longest_ms;
}

static void apply_verdicts(struct series *series, struct phases *phases, float unmarked_ms, size_t *next)
{
	for (struct phase_verdict verdict; phases_take(phases, &verdict); ++*next) {
		const struct series_frame *frame = &series->frames[*next];
		bool slows = verdict.phase == PHASE_SLOWDOWN;

		series->usual_ms[*next] = (float)ns_to_ms(verdict.usual_ns);
		series->phases[*next] = slows && !verdict.is_slow ? PHASE_SLOWDOWN : PHASE_PLAY;
		if (series->causes[*next] == SERIES_UNJUDGED)
			series->causes[*next] = verdict.is_slow ? CAUSE_UNATTRIBUTED : SERIES_NOT_SLOW;
		/* The layer marks the first frames of a new frame rate as slow, before it recognises the change, so those marks
		 * are cleared. A mark from the option `slow_ms` is kept: its frame is longer than every unmarked frame. */
		if (!slows && !verdict.is_slow && frame->ms <= unmarked_ms && series->causes[*next] != CAUSE_STOPPED)
			series->causes[*next] = SERIES_NOT_SLOW;
		series->slowdown_count += slows && verdict.begins;
		if (slows && series->causes[*next] != CAUSE_STOPPED && series->slowdown_count <= SERIES_SLOWDOWNS_MAX)
			episode_add(&series->slowdowns[series->slowdown_count - 1], &verdict, series_number(series, *next),
			            ms_to_ns(frame->t_s * 1e3), ms_to_ns(frame->ms));
	}
}

/* As in a running game, the first frames are classified once there are enough to give a usual time. Medians would
 * dominate a long log's time, so none is taken for a frame that is not slow even against the shortest recent frame. */
bool series_judge(struct series *series)
{
	struct usual usual = { 0 };
	struct phases phases = { 0 };
	int64_t shortest_ns = INT64_MAX, shortest_before_ns = 0;
	float unmarked_ms = longest_unmarked_ms(series);
	size_t next = 0;

	series->usual_ms = calloc(series->count, sizeof(*series->usual_ms));
	series->phases = calloc(series->count, sizeof(*series->phases));
	series->slowdowns = calloc(SERIES_SLOWDOWNS_MAX, sizeof(*series->slowdowns));
	if (!series->usual_ms || !series->phases || !series->slowdowns)
		return false;
	while (usual.added < MIN(USUAL_WARM_FRAMES, series->count))
		usual_add(&usual, ms_to_ns(series->frames[usual.added].ms));
	for (size_t i = 0; i < series->count; i++) {
		int64_t length_ns = ms_to_ns(series->frames[i].ms);
		uint8_t cause = series->causes[i];

		shortest_ns = MIN(shortest_ns, length_ns);

		bool may_be_slow = cause < CAUSE_COUNT ||
		                   length_ns >= usual_slow_from_ns(MIN(MIN(shortest_ns, shortest_before_ns), usual.usual_ns));

		if (i >= USUAL_WARM_FRAMES)
			(may_be_slow ? usual_add : usual_pass)(&usual, length_ns);
		if ((i + 1) % USUAL_FRAMES_MAX == 0) {
			shortest_before_ns = shortest_ns;
			shortest_ns = INT64_MAX;
		}
		/* If the log marks its slow frames, an unmarked frame cannot begin a slowdown. */
		phases_add(&phases, &(struct phase_facts){
								.length_ns = length_ns,
								.usual_ns = phases_usual_ns(&phases, usual.usual_ns),
								.cause = cause < CAUSE_COUNT ? cause : CAUSE_UNATTRIBUTED,
								.held_up_ns = cause < CAUSE_COUNT ? length_ns : 0,
								.always_counts = true,
								.is_judged_alone = series->is_sampled || cause == CAUSE_STOPPED ||
		                                           (cause == SERIES_NOT_SLOW && !phases.count),
							});
		apply_verdicts(series, &phases, unmarked_ms, &next);
	}
	phases_settle(&phases);
	apply_verdicts(series, &phases, unmarked_ms, &next);
	series->slowdown_count = MIN(series->slowdown_count, SERIES_SLOWDOWNS_MAX);
	return true;
}
