#include "layer/summaries.h"

#include <stdlib.h>

#include "layer/scribe.h"
#include "layer/session.h"
#include "layer/trials.h"

#define CHECKPOINT_EVERY_NS (400 * NS_PER_MS)
#define FOCUS_SUMMARY_EVERY_NS (60 * NS_PER_S)

static void write_map(const struct gatherer *gatherer, enum summary_reason reason)
{
	static struct open_event open;
	const struct stutter_map *map = analysis_map(gatherer->analysis);

	if (!map->count)
		return;
	if (reason != REASON_RECOVERED)
		scribe_add(EVENT_MAP, map, sizeof(*map));
	open.has_segment = analysis_summarize_segment(gatherer->analysis, gatherer->now_ns, &open.segment);
	open.map = *map;
	scribe_add(EVENT_OPEN, &open, sizeof(open));
}

static void write_zones(const struct gatherer *gatherer, enum summary_reason reason)
{
	struct zones_event event = {
		.t_ns = analysis_t_ns(gatherer->analysis, gatherer->now_ns),
		.is_last = reason == REASON_EXIT || reason == REASON_CRASH,
	};

	/* The tables are large, so a disk that lags gets no more of them. */
	if (!event.is_last && scribe_is_behind())
		return;
	event.gpu = analysis_copy_zones(gatherer->analysis, false);
	event.cpu = analysis_copy_zones(gatherer->analysis, true);
	if ((event.gpu || event.cpu) && scribe_add(EVENT_ZONES, &event, sizeof(event)))
		return;
	free(event.gpu);
	free(event.cpu);
}

static void summarize(const struct gatherer *gatherer, enum summary_scope scope, enum summary_reason reason)
{
	static struct summary summary;

	analysis_summarize(gatherer->analysis, scope, reason, gatherer->now_ns, &summary);
	/* A minimised game has nothing to say each minute. */
	if (!summary.frames && scope == SCOPE_PERIOD)
		return;
	write_map(gatherer, reason);
	if (scope == SCOPE_RUN)
		write_zones(gatherer, reason);
	if (reason != REASON_RECOVERED && scope == SCOPE_RUN)
		scribe_add(EVENT_RANKING, NULL, 0);
	scribe_add(EVENT_SUMMARY, &summary, sizeof(summary));
}

void summaries_tend(const struct gatherer *gatherer, const struct config *config, uint32_t asked,
                    const struct crash *crash)
{
	/* When each was last written. */
	static int64_t period_t_ns, focus_summary_ns, checkpoint_ns;
	int64_t now_ns = gatherer->now_ns, t_ns = analysis_t_ns(gatherer->analysis, now_ns);
	int64_t period_ns = (int64_t)(config->summary_s * NS_PER_S);

	if (period_ns && t_ns - period_t_ns >= period_ns) {
		summarize(gatherer, SCOPE_PERIOD, REASON_TIMER);
		period_t_ns = t_ns - (t_ns - period_t_ns) % period_ns;
	}
	if (asked & REQUEST_FOCUS_LOST && (!focus_summary_ns || now_ns - focus_summary_ns >= FOCUS_SUMMARY_EVERY_NS)) {
		summarize(gatherer, SCOPE_RUN, REASON_FOCUS);
		focus_summary_ns = now_ns;
	}
	if (asked & REQUEST_DEVICE_LOST)
		summarize(gatherer, SCOPE_RUN, REASON_DEVICE_LOST);
	if (asked & REQUEST_CRASH)
		scribe_add(EVENT_CRASH, crash, sizeof(*crash));
	if (asked & (REQUEST_EXIT | REQUEST_CRASH)) {
		enum summary_reason reason = (asked & REQUEST_CRASH) ? REASON_CRASH : REASON_EXIT;

		trials_end(t_ns);
		analysis_end_segment(gatherer->analysis, reason, now_ns);
		summarize(gatherer, SCOPE_RUN, reason);
	} else if (now_ns - checkpoint_ns >= CHECKPOINT_EVERY_NS || asked & REQUESTS_FOR_ALL_FRAMES) {
		if (asked || !gather_is_idle(gatherer))
			summarize(gatherer, SCOPE_RUN, REASON_RECOVERED);
		crash_guard();
		checkpoint_ns = now_ns;
	}
}
