#include "session/analyzer/sample_feed.h"

#include "base/clock.h"
#include "base/macros.h"

#define CATCH_UP_NS (40 * NS_PER_MS)

static void send_batch(struct sample_feed *feed)
{
	size_t kept = 0;
	uint64_t lost = 0;

	if (!feed->batch_count ||
	    writer_add(feed->writer, EVENT_SAMPLES, feed->batch, feed->batch_count * sizeof(*feed->batch))) {
		feed->batch_count = 0;
		return;
	}
	for (size_t i = 0; i < feed->batch_count; i++) {
		lost +=
			feed->batch[i].kind == SAMPLE_EVENT_LOST ? feed->batch[i].lost : feed->batch[i].kind == SAMPLE_EVENT_SAMPLE;
		if (feed->batch[i].kind == SAMPLE_EVENT_ZONE)
			feed->batch[kept++] = feed->batch[i];
	}
	feed->batch[kept++] = (struct sample_event){ SAMPLE_EVENT_LOST, .lost = lost };
	if (feed->sampling.period_ns)
		feed->batch[kept++] = (struct sample_event){ SAMPLE_EVENT_SAMPLING, .sampling = feed->sampling };
	feed->batch_count = kept;
}

void sample_feed_add(struct sample_feed *feed, const struct sample_event *event)
{
	feed->batch[feed->batch_count++] = *event;
	if (feed->batch_count == COUNT_OF(feed->batch))
		send_batch(feed);
}

static void offer(void *context, const struct snapshot *snapshot)
{
	profiler_offer(context, snapshot);
}

static void take_samples(struct sample_feed *feed, struct analysis *analysis)
{
	int64_t done_until_ns = feed->profiler->done_until_ns;
	uint64_t lost = profiler_take_lost(feed->profiler);

	for (struct sample sample; profiler_take(feed->profiler, &sample);)
		observe_sample(analysis, &sample, feed->profiler->table);
	OBSERVE(analysis, SAMPLES_COMPLETE, .samples_complete = { done_until_ns, lost });
}

void sample_feed_take(struct sample_feed *feed, struct analysis *analysis, struct watch *watch,
                      const struct config *config)
{
	struct sampling now;

	profiler_apply(feed->profiler, config);
	if (profiler_sampling(feed->profiler, &now)) {
		if (now.kind != feed->sampling.kind || now.period_ns != feed->sampling.period_ns ||
		    now.cpu_events != feed->sampling.cpu_events) {
			feed->sampling = now;
			OBSERVE(analysis, SAMPLING, .sampling = { clock_now_ns(), now });
			watch_on_blocked(watch, offer, feed->profiler);
		}
		take_samples(feed, analysis);
	} else if (feed->sampling.period_ns) {
		take_samples(feed, analysis);
		OBSERVE(analysis, SAMPLING, .sampling.at_ns = clock_now_ns());
		watch_on_blocked(watch, NULL, NULL);
		feed->sampling = (struct sampling){ 0 };
	}
}

void sample_feed_pass_on(struct sample_feed *feed, struct analysis *analysis, int64_t now_ns, bool is_last)
{
	if (analysis_awaits_samples(analysis))
		profiler_flush(feed->profiler);
	/* A game that survives its crash has sampling begin again. */
	if (is_last) {
		OBSERVE(analysis, SAMPLING, .sampling.at_ns = now_ns);
		feed->sampling = (struct sampling){ 0 };
	}
	send_batch(feed);
}

bool sample_feed_needs_time(struct sample_feed *feed, int64_t sent_ns)
{
	if (!feed->sampling.period_ns || feed->profiler->done_until_ns >= sent_ns ||
	    clock_now_ns() - sent_ns >= CATCH_UP_NS)
		return false;
	profiler_flush(feed->profiler);
	return true;
}
