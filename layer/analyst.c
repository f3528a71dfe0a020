#include "layer/analyst.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "layer/api.h"
#include "layer/counter_plan.h"
#include "layer/display.h"
#include "layer/frame_log.h"
#include "layer/gather.h"
#include "layer/keys.h"
#include "layer/painter.h"
#include "layer/pipeline_names.h"
#include "layer/sample_feed.h"
#include "layer/scribe.h"
#include "layer/sensor_feed.h"
#include "layer/settings.h"
#include "layer/shortage.h"
#include "layer/summaries.h"
#include "layer/trials.h"
#include "os/process.h"
#include "overlay/rows.h"

#define VIEW_EVERY_NS (250 * NS_PER_MS)
/* A slow frame or a notice is shown sooner than the next view is due. */
#define NEWS_VIEW_AFTER_NS (100 * NS_PER_MS)
#define NOTICE_NS (3 * NS_PER_S)

struct analyst {
	struct gatherer gatherer;
	struct analysis *analysis;
	struct config config;
	uint32_t config_version;
	int64_t now_ns, t_ns;
	/* When each was last done. */
	int64_t view_ns, notice_ns;
	uint32_t viewed_swapchain, viewed_config_version;
	bool has_news, awaits_room;
	bool is_unfocused; /* The window had the focus, and has lost it. */
	uint32_t last_ticket;
	struct live_view view;
	struct frame_log frame_log;
};

static struct bell bell;
static _Atomic uint32_t requests, tickets;
static struct crash last_crash;

/* Held for a copy, and never while blocked. */
static pthread_mutex_t desk_lock = PTHREAD_MUTEX_INITIALIZER;
static struct note segments_asked[8];
static size_t segments_asked_count;
static struct analyst_status last_status;

uint32_t analyst_ask(enum request request)
{
	requests |= request;

	uint32_t ticket = ++tickets;

	bell_ring(&bell);
	return ticket;
}

uint32_t analyst_tell_of_crash(const struct crash *crash)
{
	last_crash = *crash;
	return analyst_ask(REQUEST_CRASH);
}

void analyst_wake(void)
{
	bell_ring(&bell);
}

uint32_t analyst_begin_segment(const char *name)
{
	struct note note = { .kind = NOTE_SEGMENT, .at_ns = clock_now_ns() };

	TEXT_COPY_PLAIN(note.text, name);
	pthread_mutex_lock(&desk_lock);
	if (segments_asked_count < COUNT_OF(segments_asked))
		segments_asked[segments_asked_count++] = note;
	pthread_mutex_unlock(&desk_lock);
	return analyst_ask(REQUEST_SEGMENT);
}

void analyst_status(struct analyst_status *status)
{
	pthread_mutex_lock(&desk_lock);
	*status = last_status;
	pthread_mutex_unlock(&desk_lock);
}

static void on_slow(__attribute__((unused)) void *context, const struct slow_frame *slow, const struct anatomy *anatomy)
{
	static struct slow_event event;

	event.slow = *slow;
	event.anatomy = *anatomy;
	scribe_add(EVENT_SLOW, &event, sizeof(event));
}

static void on_window(void *context, const struct window *window)
{
	if (((const struct analyst *)context)->config.trace)
		scribe_add(EVENT_WINDOW, window, sizeof(*window));
}

static void on_frame(void *context, const struct frame_record *record)
{
	struct analyst *analyst = context;

	analyst->has_news |= record->slow;
	frame_log_add(&analyst->frame_log, record);
	if (record->gpu_ns != ABSENT)
		api_set_gpu_ns(record->gpu_ns);
}

static void on_counted(__attribute__((unused)) void *context, const struct judged_frame *frame)
{
	trials_add_frame(frame);
}

static void on_episode(__attribute__((unused)) void *context, const struct episode *episode)
{
	scribe_add(EVENT_EPISODE, episode, sizeof(*episode));
}

static void on_segment(__attribute__((unused)) void *context, const struct summary *summary)
{
	scribe_add(EVENT_SUMMARY, summary, sizeof(*summary));
}

static void on_scene(__attribute__((unused)) void *context, const struct scene_news *news)
{
	scribe_add(EVENT_SCENE, news, sizeof(*news));
}

static void post_notice(struct analyst *analyst, const char *notice)
{
	TEXT_COPY_PLAIN(analyst->view.notice, notice);
	analyst->notice_ns = analyst->now_ns;
	analyst->has_news = true;
}

static void take_segments(struct analyst *analyst)
{
	pthread_mutex_lock(&desk_lock);
	for (size_t i = 0; i < segments_asked_count; i++)
		analysis_add_note(analyst->analysis, &segments_asked[i]);
	segments_asked_count = 0;
	pthread_mutex_unlock(&desk_lock);
	scribe_add(EVENT_KEEP, NULL, 0);
	post_notice(analyst, "New segment");
}

static void notice_limit(struct analyst *analyst, double fps_before)
{
	double fps = fps_limits_in_force(&analyst->config.fps_limit);
	char buffer[LIVE_NOTICE_BYTES];
	struct text notice = TEXT_ON(buffer);

	if (fps == fps_before || analyst->config.fps_limit.is_ab)
		return;
	text_format(&notice, "Limit %g fps", fps);
	post_notice(analyst, fps ? buffer : "No limit");
}

static void take_options(struct analyst *analyst)
{
	bool recorded = analyst->config.record, had_options = analyst->config_version != 0;
	double fps_limit = fps_limits_in_force(&analyst->config.fps_limit);
	enum present_option present_mode = analyst->config.present_mode;

	if (!settings_refresh(&analyst->config, &analyst->config_version))
		return;
	if (had_options)
		notice_limit(analyst, fps_limit);
	if (had_options && analyst->config.present_mode != present_mode) {
		log_problem("the new present_mode applies when the game next builds its swapchain, as on a resize");
		post_notice(analyst, "Present mode: at next resize");
	}
	analysis_set_slow_ns(analyst->analysis, (int64_t)(analyst->config.slow_ms * NS_PER_MS));
	analyst->gatherer.is_sampling = analyst->config.profile;
	session_handle_crashes(analyst->config.crash_handler);
	if (analyst->config.record && !recorded)
		frame_log_start(&analyst->frame_log, &analyst->config, analyst->t_ns);
	if (!analyst->config.record && recorded)
		frame_log_stop(&analyst->frame_log, analyst->t_ns);
}

static void tend_sensors(struct analyst *analyst)
{
	bool is_recording = frame_log_wants_sensors(&analyst->frame_log, analyst->t_ns) && analyst->config.output_dir[0];
	const struct sensors *sensors =
		sensor_feed_tend(analyst->analysis, &analyst->config, is_recording, analyst->now_ns);

	if (sensors)
		frame_log_give_sensors(&analyst->frame_log, sensors);
}

static void tend_frame_log(struct analyst *analyst, uint32_t asked)
{
	struct frame_log *log = &analyst->frame_log;
	bool was_asked = log->is_asked, toggles = asked & REQUEST_RECORD_TOGGLE;
	bool has_ended = scribe_state() == RECORDING_ENDED, awaited_room = analyst->awaits_room;

	if (asked & REQUEST_RECORD_STOP || (toggles && was_asked))
		frame_log_stop(log, analyst->t_ns);
	if (asked & REQUEST_RECORD_START || (toggles && !was_asked))
		frame_log_start(log, &analyst->config, analyst->t_ns);
	if (log->is_asked && has_ended)
		frame_log_stop(log, analyst->t_ns);
	if (analyst->config.record_s)
		analysis_count_every_frame(analyst->analysis, log->recorded);
	tend_sensors(analyst);
	frame_log_tend(log, analyst->analysis, analyst->t_ns, asked & REQUESTS_FOR_ALL_FRAMES);
	if (log->is_asked && !was_asked && log->recorded.start_ns > analyst->t_ns)
		post_notice(analyst, "Recording starts after the delay");
	if (!log->is_asked && (was_asked || toggles))
		post_notice(analyst, has_ended ? "Cannot record: a write failed" : "Recording stopped");
	analyst->awaits_room = log->is_asked && scribe_state() == RECORDING_AWAITS_ROOM;
	if (analyst->awaits_room && !awaited_room)
		post_notice(analyst, "Recording waits: disk full");
	settings_want_gpu_timing(log->is_asked || api_wants_gpu_time());
}

static void tend_display(struct analyst *analyst)
{
	const struct config *config = &analyst->config;
	bool is_wanted = config->display_timing == SWITCH_ON || rows_need_display_timing(config) || config->trace ||
	                 analyst->frame_log.is_asked;

	display_follow(is_wanted ? analysis_last_present(analyst->analysis)->swapchain : 0);
	for (struct display_tally news; display_take(&news);)
		analysis_add_display(analyst->analysis, &news);
}

static void tend_capture(struct analyst *analyst, uint32_t asked)
{
	struct capture_image image;

	if (asked & REQUEST_CAPTURE && !scribe_folder()) {
		post_notice(analyst, "No capture: no output folder");
	} else if (asked & REQUEST_CAPTURE && scribe_is_stalled()) {
		post_notice(analyst, "No capture: disk stalled");
	} else if (asked & REQUEST_CAPTURE && !capture_is_busy()) {
		struct capture_event event = { analyst->t_ns, analysis_copy_spans(analyst->analysis) };

		if (!scribe_add(EVENT_CAPTURE, &event, sizeof(event)))
			free(event.spans);
		capture_ask(analysis_last_present(analyst->analysis)->swapchain);
		painter_wake();
	}
	if (!capture_take(&image))
		return;
	post_notice(analyst, image.rgb ? "Captured" : "Captured, with no picture");
	if (!scribe_add(EVENT_CAPTURE_IMAGE, &image, sizeof(image)))
		free(image.rgb);
}

static void publish_status(struct analyst *analyst)
{
	static struct summary segment;
	bool has_segment = analysis_summarize_segment(analyst->analysis, analyst->now_ns, &segment);

	pthread_mutex_lock(&desk_lock);
	analysis_summarize(analyst->analysis, SCOPE_RUN, REASON_ASKED, analyst->now_ns, &last_status.run);
	last_status.recording = analyst->frame_log.is_asked;
	TEXT_COPY_PLAIN(last_status.segment, has_segment ? segment.name : "");
	pthread_mutex_unlock(&desk_lock);
}

static void show_view(struct analyst *analyst)
{
	struct live_view *view = &analyst->view;
	const struct present *last = analysis_last_present(analyst->analysis);
	int64_t due_ns = analyst->view_ns + (analyst->has_news ? NEWS_VIEW_AFTER_NS : VIEW_EVERY_NS);
	bool has_work = analyst->config.mode != MODE_OFF || settings_gpu_timing();
	bool is_due = analyst->now_ns >= due_ns && last->at_ns > analyst->view_ns;

	if (analyst->config_version == analyst->viewed_config_version &&
	    !(has_work && (is_due || last->swapchain != analyst->viewed_swapchain)))
		return;
	analysis_view(analyst->analysis, analyst->now_ns, view);
	view->vram_used_bytes = view->vram_budget_bytes = ABSENT;
	/* Not on the painter, whose file would take one of the game's descriptors. */
	view->ram_bytes = (rows_shown(&analyst->config).all & ROW_BIT(ROW_WORK)) ? process_ram_bytes() : ABSENT;
	view->fps_limit = fps_limits_in_force(&analyst->config.fps_limit);
	view->ab_side = settings_side();
	view->recorded_ns = analyst->t_ns - analyst->frame_log.recorded.start_ns;
	view->recording = analyst->frame_log.is_asked && view->recorded_ns >= 0 && scribe_state() == RECORDING_GROWS;
	if (analyst->now_ns - analyst->notice_ns > NOTICE_NS)
		view->notice[0] = '\0';
	if (!painter_show(view, last->swapchain))
		return;
	analyst->view_ns = analyst->now_ns;
	analyst->viewed_swapchain = last->swapchain;
	analyst->viewed_config_version = analyst->config_version;
	analyst->has_news = false;
}

static void follow_focus(struct analyst *analyst, bool was_lost)
{
	analyst->is_unfocused = was_lost || (analyst->is_unfocused && !keys_focused_window());
	analysis_set_focus(analyst->analysis, clock_now_ns(), analyst->is_unfocused || keys_window_is_hidden());
}

/* For a ticket far ahead, since there will be no more receipts. */
static void answer_all_for_good(uint32_t ticket)
{
	ticket += INT32_MAX / 2;
	scribe_add(EVENT_RECEIPT, &ticket, sizeof(ticket));
	scribe_wake();
}

/* False once the game is leaving. */
static bool run_round(struct analyst *analyst)
{
	/* A request is made before its ticket is drawn, so every ticket up to this one is answered here. */
	uint32_t ticket = tickets, asked = atomic_exchange(&requests, 0);

	if (asked & REQUESTS_FOR_ALL_FRAMES && sample_feed_needs_time()) {
		requests |= asked;
		asked = 0;
		ticket = analyst->last_ticket;
	}
	take_options(analyst);
	sample_feed_take(analyst->analysis, analyst->gatherer.watch, &analyst->config);
	if (asked & REQUEST_SEGMENT)
		take_segments(analyst);
	follow_focus(analyst, asked & REQUEST_FOCUS_LOST);
	gather_round(&analyst->gatherer, asked & REQUESTS_FOR_ALL_FRAMES);
	if (asked & (REQUEST_FLUSH | REQUEST_DEVICE_LOST | REQUEST_EXIT | REQUEST_CRASH))
		analysis_settle(analyst->analysis, asked & (REQUEST_EXIT | REQUEST_CRASH));
	analyst->now_ns = analyst->gatherer.now_ns;
	analyst->t_ns = analysis_t_ns(analyst->analysis, analyst->now_ns);
	sample_feed_pass_on(analyst->analysis, analyst->now_ns, asked & (REQUEST_EXIT | REQUEST_CRASH));
	scribe_watch(analyst->now_ns);
	trials_tend(analyst->analysis, analyst->t_ns, analyst->is_unfocused);
	tend_frame_log(analyst, asked);
	tend_display(analyst);
	tend_capture(analyst, asked);
	summaries_tend(&analyst->gatherer, &analyst->frame_log, &analyst->config, asked, &last_crash);
	if (asked & REQUEST_EXIT) {
		answer_all_for_good(ticket);
		return false;
	}
	if (asked & REQUEST_STATUS)
		publish_status(analyst);
	show_view(analyst);
	shortage_tell();
	if (ticket != analyst->last_ticket)
		scribe_add(EVENT_RECEIPT, &ticket, sizeof(ticket));
	analyst->last_ticket = ticket;
	scribe_wake();
	return true;
}

void analyst_run(void)
{
	static struct analyst analyst;
	struct analysis_listener listener = { &analyst, on_slow,           on_window,  on_frame,  on_segment,
		                                  on_scene, pipeline_name_get, on_counted, on_episode };

	thread_own_descriptors();
	thread_wake_promptly();
	analyst.analysis = analyst.gatherer.analysis = analysis_create(&listener);
	analyst.gatherer.watch = watch_create();
	if (!analyst.analysis || !analyst.gatherer.watch) {
		log_problem("the overlay is off: out of memory");
		answer_all_for_good(0);
		return;
	}
	analysis_inspect(analyst.analysis, settings_inspection()->zones,
	                 settings_inspection()->counters ? counter_plan_list() : NULL);
	for (uint32_t rings = bell_rings(&bell); run_round(&analyst); rings = bell_rings(&bell))
		gather_sleep(&analyst.gatherer, &bell, rings);
}
