#include "session/analyzer/sample_feed.h"

#include "base/clock.h"
#include "base/macros.h"
#include "session/workers/profiler.h"
#include "session/writer/writer.h"

#define CATCH_UP_NS (40 * NS_PER_MS)

static struct sampling sampling; /* All zeros while it is off. */
static int64_t asked_ns;
/* Room for all the zones, which must never be dropped, and as much again. */
static struct sample_event batch[2 * ZONES_MAX];
static size_t batch_count;

static void send_batch(void)
{
	size_t kept = 0;
	uint64_t lost = 0;

	if (!batch_count || writer_add(EVENT_SAMPLES, batch, batch_count * sizeof(*batch))) {
		batch_count = 0;
		return;
	}
	for (size_t i = 0; i < batch_count; i++) {
		lost += batch[i].kind == SAMPLE_EVENT_LOST ? batch[i].lost : batch[i].kind == SAMPLE_EVENT_SAMPLE;
		if (batch[i].kind == SAMPLE_EVENT_ZONE)
			batch[kept++] = batch[i];
	}
	batch[kept++] = (struct sample_event){ SAMPLE_EVENT_LOST, .lost = lost };
	if (sampling.period_ns)
		batch[kept++] = (struct sample_event){ SAMPLE_EVENT_SAMPLING, .sampling = sampling };
	batch_count = kept;
}

void sample_feed_hear(__attribute__((unused)) void *context, const struct sample_event *event)
{
	batch[batch_count++] = *event;
	if (batch_count == COUNT_OF(batch))
		send_batch();
}

static void offer(__attribute__((unused)) void *context, const struct snapshot *snapshot)
{
	profiler_offer(snapshot);
}

static void take_samples(struct analysis *analysis)
{
	int64_t done_until_ns = profiler_done_until_ns();
	uint64_t lost = profiler_take_lost();

	for (struct sample sample; profiler_take(&sample);)
		observe_sample(analysis, &sample, profiler_stacks());
	OBSERVE(analysis, SAMPLES_COMPLETE, .samples_complete = { done_until_ns, lost });
}

void sample_feed_take(struct analysis *analysis, struct watch *watch, const struct config *config)
{
	struct sampling now;

	profiler_apply(config);
	if (profiler_sampling(&now)) {
		if (now.kind != sampling.kind || now.period_ns != sampling.period_ns || now.cpu_events != sampling.cpu_events) {
			sampling = now;
			OBSERVE(analysis, SAMPLING, .sampling = { clock_now_ns(), now });
			watch_on_blocked(watch, offer, NULL);
		}
		take_samples(analysis);
	} else if (sampling.period_ns) {
		take_samples(analysis);
		OBSERVE(analysis, SAMPLING, .sampling.at_ns = clock_now_ns());
		watch_on_blocked(watch, NULL, NULL);
		sampling = (struct sampling){ 0 };
	}
}

void sample_feed_pass_on(struct analysis *analysis, int64_t now_ns, bool is_last)
{
	if (analysis_awaits_samples(analysis))
		profiler_hurry();
	/* A game that survives its crash has sampling begin again. */
	if (is_last) {
		OBSERVE(analysis, SAMPLING, .sampling.at_ns = now_ns);
		sampling = (struct sampling){ 0 };
	}
	send_batch();
}

bool sample_feed_needs_time(void)
{
	if (!sampling.period_ns) {
		asked_ns = 0;
		return false;
	}
	if (!asked_ns)
		asked_ns = clock_now_ns();
	if (profiler_done_until_ns() >= asked_ns || clock_now_ns() - asked_ns >= CATCH_UP_NS) {
		asked_ns = 0;
		return false;
	}
	profiler_hurry();
	return true;
}
