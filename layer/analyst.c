#include "layer/analyst.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/macros.h"
#include "base/thread.h"
#include "core/analysis.h"
#include "layer/calls.h"
#include "layer/gpu_timer.h"
#include "layer/keys.h"
#include "layer/painter.h"
#include "layer/pipeline_names.h"
#include "layer/presents.h"
#include "layer/scribe.h"
#include "layer/settings.h"
#include "os/stops.h"
#include "os/watch.h"

/* Rounds come at uneven times, so that they do not keep step with the frames and always see the same part of them. */
#define ROUND_NS (8 * NS_PER_MS)
#define ROUND_JITTER_NS (3 * NS_PER_MS)
/* While a frame is late they come this often, then less so: after a twenty-fifth of its age, or ten times their cost.
 */
#define ALARMED_ROUND_NS (2 * NS_PER_MS)
#define IDLE_ROUND_NS (100 * NS_PER_MS)
#define IDLE_AFTER_NS (5 * NS_PER_S)
#define VIEW_EVERY_NS (250 * NS_PER_MS)
/* A slow frame is shown sooner than the next view is due. */
#define SLOW_VIEW_AFTER_NS (100 * NS_PER_MS)
#define CHECKPOINT_EVERY_NS (500 * NS_PER_MS)
#define FOCUS_SUMMARY_EVERY_NS (60 * NS_PER_S)

struct analyst {
	struct analysis *analysis;
	struct watch *watch;
	struct config config;
	uint32_t config_version;
	int64_t now_ns, thorough_ns;
	struct stop_detector stops;
	struct interval standstill; /* Which the next round will tell to have been a stop, or not. */
	/* When each was last done. */
	int64_t period_ns, checkpoint_ns, focus_summary_ns, view_ns;
	uint32_t viewed_swapchain, viewed_config_version;
	bool slow_since_view;
	uint32_t last_ticket;
};

static struct bell bell;
static _Atomic uint32_t requests, tickets;

uint32_t analyst_ask(enum request request)
{
	requests |= request;

	uint32_t ticket = ++tickets;

	bell_ring(&bell);
	return ticket;
}

void analyst_wake(void)
{
	bell_ring(&bell);
}

static void on_slow(void *context, const struct slow_frame *slow)
{
	((struct analyst *)context)->slow_since_view = true;
	scribe_add_slow(slow);
}

static void on_window(void *context, const struct window *window)
{
	if (((const struct analyst *)context)->config.trace)
		scribe_add_window(window);
}

static int64_t frame_age_ns(const struct analyst *analyst)
{
	return analyst->now_ns - analysis_last_present(analyst->analysis)->at_ns;
}

/* False if some had to be left for the next round. */
static bool take_presents(struct analyst *analyst)
{
	static bool told_of_gap;

	for (const struct present *present; (present = presents_peek()); presents_release()) {
		if (!analysis_last_present(analyst->analysis)->at_ns) {
			scribe_set_origin(present->at_ns);
			analyst->period_ns = present->at_ns;
		}
		if (!analysis_add_present(analyst->analysis, present, keys_focused_window()))
			return false;
		if (present->lost && !told_of_gap)
			log_problem("some frames were not counted: Culprit's thread was kept from running for too long");
		told_of_gap |= present->lost > 0;
	}
	return true;
}

static void take_gpu_batches(struct analyst *analyst)
{
	struct handle_node *cursor = NULL;
	bool wants_painter = false;

	/* It is held for writing only for a moment, and the results keep. */
	if (pthread_rwlock_tryrdlock(&devices_lock) != 0)
		return;
	for (struct device *device; (device = handle_map_next(&devices, &cursor));) {
		for (struct queue *queue = device->queues; queue < device->queues + device->queue_count; queue++) {
			for (struct gpu_batch batch; gpu_timer_read(queue, &batch);)
				analysis_add_batch(analyst->analysis, &batch);
			wants_painter |= gpu_timer_needs_tending(queue);
		}
	}
	pthread_rwlock_unlock(&devices_lock);
	if (wants_painter && settings_gpu_timing())
		painter_wake();
}

static const struct look *take_looks(struct analyst *analyst, bool all, size_t *count)
{
	const struct crew *crew = analysis_crew(analyst->analysis);
	struct watch_round round = { .crew = crew->tids, .crew_count = crew->count };
	size_t cursor = 0;

	analyst->now_ns = clock_now_ns();
	take_presents(analyst);
	round.thorough = all || analyst->standstill.end_ns ||
	                 (analysis_is_alarmed(analyst->analysis, analyst->now_ns, analyst->thorough_ns) &&
	                  (frame_age_ns(analyst) < IDLE_AFTER_NS));
	if (round.thorough)
		analyst->thorough_ns = analyst->now_ns;
	for (int32_t tid; (tid = calls_next_thread(&cursor));)
		watch_summon(analyst->watch, tid);

	const struct look *looks = watch_look(analyst->watch, &round, count);
	int64_t pressure_ns = watch_pressure_ns(analyst->watch);

	if (pressure_ns != ABSENT)
		analysis_add_pressure(analyst->analysis, analyst->now_ns, pressure_ns);
	if (analyst->standstill.end_ns && watch_all_ran_since(analyst->watch, analyst->standstill.start_ns))
		analysis_add_stop(analyst->analysis, analyst->standstill);
	analyst->standstill = (struct interval){ 0 };
	return looks;
}

static void gather(struct analyst *analyst, bool all)
{
	bool complete;

	do {
		size_t count;
		const struct look *looks = take_looks(analyst, all, &count);

		/* Any present that came meanwhile, so that the calls before the looks find their frames. */
		complete = take_presents(analyst);
		for (const struct look *look = looks; look < looks + count; look++) {
			struct calls_since since = calls_take(look->tid, look->at_ns, look->cpu_ns == ABSENT);

			analysis_add_look(analyst->analysis, look, &since);
		}
		take_gpu_batches(analyst);
		analysis_advance(analyst->analysis, analyst->now_ns, all);
	} while (!complete);
}

static void summarize(struct analyst *analyst, enum summary_scope scope, enum summary_reason reason)
{
	static struct summary summary;

	analysis_summarize(analyst->analysis, scope, reason, analyst->now_ns, &summary);
	/* A minimised game has nothing to say each minute. */
	if (summary.frames || scope == SCOPE_RUN)
		scribe_add_summary(&summary);
}

static void write_summaries(struct analyst *analyst, uint32_t asked)
{
	int64_t now_ns = analyst->now_ns, period_ns = (int64_t)(analyst->config.summary_s * NS_PER_S);
	int64_t presented_ns = analysis_last_present(analyst->analysis)->at_ns;

	if (period_ns && presented_ns && now_ns - analyst->period_ns >= period_ns) {
		summarize(analyst, SCOPE_PERIOD, REASON_TIMER);
		analyst->period_ns = now_ns - (now_ns - analyst->period_ns) % period_ns;
	}
	if (asked & REQUEST_FOCUS_LOST &&
	    (!analyst->focus_summary_ns || now_ns - analyst->focus_summary_ns >= FOCUS_SUMMARY_EVERY_NS)) {
		summarize(analyst, SCOPE_RUN, REASON_FOCUS);
		analyst->focus_summary_ns = now_ns;
	}
	if (asked & REQUEST_DEVICE_LOST)
		summarize(analyst, SCOPE_RUN, REASON_DEVICE_LOST);
	if (asked & REQUEST_EXIT) {
		summarize(analyst, SCOPE_RUN, REASON_EXIT);
	} else if (asked & REQUEST_FLUSH || (now_ns - analyst->checkpoint_ns >= CHECKPOINT_EVERY_NS &&
	                                     analyst->checkpoint_ns < presented_ns + IDLE_AFTER_NS)) {
		summarize(analyst, SCOPE_RUN, REASON_RECOVERED);
		analyst->checkpoint_ns = now_ns;
	}
}

static void show_view(struct analyst *analyst)
{
	static struct live_view view = { .vram_used_bytes = ABSENT, .vram_budget_bytes = ABSENT, .ram_bytes = ABSENT };
	const struct present *last = analysis_last_present(analyst->analysis);
	int64_t due_ns = analyst->view_ns + (analyst->slow_since_view ? SLOW_VIEW_AFTER_NS : VIEW_EVERY_NS);
	bool has_work = analyst->config.mode != MODE_OFF || settings_gpu_timing();
	bool is_due = analyst->now_ns >= due_ns && last->at_ns > analyst->view_ns;

	if (analyst->config_version == analyst->viewed_config_version &&
	    !(has_work && (is_due || last->swapchain != analyst->viewed_swapchain)))
		return;
	analysis_view(analyst->analysis, analyst->now_ns, &view);
	if (!painter_show(&view, last->swapchain))
		return;
	analyst->view_ns = analyst->now_ns;
	analyst->viewed_swapchain = last->swapchain;
	analyst->viewed_config_version = analyst->config_version;
	analyst->slow_since_view = false;
}

/* False once the game is leaving. */
static bool run_round(struct analyst *analyst)
{
	/* A request is made before its ticket is drawn, so every ticket up to this one is answered here. */
	uint32_t ticket = tickets, asked = atomic_exchange(&requests, 0);

	if (settings_refresh(&analyst->config, &analyst->config_version))
		analysis_set_slow_ns(analyst->analysis, (int64_t)(analyst->config.slow_ms * NS_PER_MS));
	gather(analyst, asked & ~REQUEST_FOCUS_LOST);
	write_summaries(analyst, asked);
	if (asked & REQUEST_EXIT)
		ticket += INT32_MAX / 2; /* There will be no more receipts, so this one answers all. */
	else
		show_view(analyst);
	if (ticket != analyst->last_ticket)
		scribe_add_receipt(ticket);
	analyst->last_ticket = ticket;
	scribe_wake();
	return !(asked & REQUEST_EXIT);
}

static void sleep_until_next_round(struct analyst *analyst, uint32_t rings)
{
	int64_t now_ns = clock_now_ns(), pause_ns = ROUND_NS + (int64_t)((uint64_t)now_ns * 2654435761u % ROUND_JITTER_NS);
	struct interval stop;

	if (analysis_is_alarmed(analyst->analysis, analyst->now_ns, INT64_MAX)) {
		int64_t afforded_ns = MIN(10 * (now_ns - analyst->now_ns), pause_ns);

		pause_ns = CLAMP(MAX(frame_age_ns(analyst) / 25, afforded_ns), ALARMED_ROUND_NS, IDLE_ROUND_NS);
	}
	if (stops_before_sleep(&analyst->stops, &stop)) {
		analyst->standstill = stop;
		pause_ns = ALARMED_ROUND_NS;
	}
	bell_wait(&bell, rings, now_ns + pause_ns);
	if (stops_after_sleep(&analyst->stops, now_ns + pause_ns, &stop))
		analysis_add_stop(analyst->analysis, stop);
}

void analyst_run(void)
{
	static struct analyst analyst;

	thread_own_descriptors();
	thread_wake_promptly();
	analyst.analysis = analysis_create(&(struct analysis_listener){ &analyst, on_slow, on_window, pipeline_name_get });
	analyst.watch = watch_create();
	if (!analyst.analysis || !analyst.watch) {
		log_problem("the overlay is off: out of memory");
		scribe_add_receipt(INT32_MAX / 2);
		scribe_wake();
	}
	for (uint32_t rings = bell_rings(&bell); analyst.analysis && analyst.watch && run_round(&analyst);
	     rings = bell_rings(&bell))
		sleep_until_next_round(&analyst, rings);
	calls_enable(false);
}
