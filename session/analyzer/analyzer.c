#include "session/analyzer/analyzer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "layer/swapchain/display.h"
#include "os/process.h"
#include "overlay/rows.h"
#include "session/analyzer/ab_trials.h"
#include "session/analyzer/frame_log.h"
#include "session/analyzer/gather.h"
#include "session/analyzer/sample_feed.h"
#include "session/analyzer/summaries.h"
#include "session/intake/api.h"
#include "session/oom_report.h"
#include "session/settings.h"
#include "session/workers/keys.h"
#include "session/workers/painter.h"
#include "session/workers/sensor_worker.h"
#include "session/writer/writer.h"

#define VIEW_EVERY_NS (250 * NS_PER_MS)
/* A slow frame or a notice is shown sooner than the next view is due. */
#define EARLY_VIEW_AFTER_NS (100 * NS_PER_MS)
#define NOTICE_NS (3 * NS_PER_S)

struct analyzer {
	struct gatherer gatherer;
	struct analysis *analysis;
	struct config config;
	uint32_t config_version;
	int64_t now_ns, t_ns;
	/* When each was last done. */
	int64_t view_ns, notice_ns;
	uint32_t viewed_swapchain, viewed_config_version;
	bool has_update, awaits_room;
	bool is_unfocused; /* The window had the focus, and has lost it. */
	uint32_t last_ticket;
	struct live_view view;
	struct frame_log frame_log;
};

static struct eventcount wakeup;
static _Atomic uint32_t requests, tickets;
static struct crash last_crash;

/* Held for a copy, and never while blocked. */
static pthread_mutex_t desk_lock = PTHREAD_MUTEX_INITIALIZER;
static struct note segments_asked[8];
static size_t segments_asked_count;
static struct analyzer_status last_status;

uint32_t analyzer_ask(enum request request)
{
	requests |= request;

	uint32_t ticket = ++tickets;

	eventcount_notify(&wakeup);
	return ticket;
}

uint32_t analyzer_tell_of_crash(const struct crash *crash)
{
	last_crash = *crash;
	return analyzer_ask(REQUEST_CRASH);
}

void analyzer_wake(void)
{
	eventcount_notify(&wakeup);
}

uint32_t analyzer_begin_segment(const char *name)
{
	struct note note = { .kind = NOTE_SEGMENT, .at_ns = clock_now_ns() };

	TEXT_COPY_PLAIN(note.text, name);
	pthread_mutex_lock(&desk_lock);
	if (segments_asked_count < COUNT_OF(segments_asked))
		segments_asked[segments_asked_count++] = note;
	pthread_mutex_unlock(&desk_lock);
	return analyzer_ask(REQUEST_SEGMENT);
}

void analyzer_status(struct analyzer_status *status)
{
	pthread_mutex_lock(&desk_lock);
	*status = last_status;
	pthread_mutex_unlock(&desk_lock);
}

static void on_slow(__attribute__((unused)) void *context, const struct slow_frame *slow,
                    const struct frame_breakdown *breakdown)
{
	static struct slow_event event;

	event.slow = *slow;
	event.breakdown = *breakdown;
	writer_add(EVENT_SLOW, &event, sizeof(event));
}

static void on_window(void *context, const struct window *window)
{
	if (((const struct analyzer *)context)->config.trace)
		writer_add(EVENT_WINDOW, window, sizeof(*window));
}

static void on_frame(void *context, const struct frame_record *record)
{
	struct analyzer *analyzer = context;

	analyzer->has_update |= record->slow;
	frame_log_add(&analyzer->frame_log, record);
	if (record->gpu_ns != ABSENT)
		api_set_gpu_ns(record->gpu_ns);
}

static void on_counted(__attribute__((unused)) void *context, const struct judged_frame *frame)
{
	trials_add_frame(frame);
}

static void on_episode(__attribute__((unused)) void *context, const struct episode *episode)
{
	writer_add(EVENT_EPISODE, episode, sizeof(*episode));
}

static void on_segment(__attribute__((unused)) void *context, const struct summary *summary)
{
	writer_add(EVENT_SUMMARY, summary, sizeof(*summary));
}

static void on_scene(__attribute__((unused)) void *context, const struct scene_event *update)
{
	writer_add(EVENT_SCENE, update, sizeof(*update));
}

static void post_notice(struct analyzer *analyzer, const char *notice)
{
	TEXT_COPY_PLAIN(analyzer->view.notice, notice);
	analyzer->notice_ns = analyzer->now_ns;
	analyzer->has_update = true;
}

static void take_segments(struct analyzer *analyzer)
{
	pthread_mutex_lock(&desk_lock);
	for (size_t i = 0; i < segments_asked_count; i++)
		OBSERVE(analyzer->analysis, NOTE, .note = segments_asked[i]);
	segments_asked_count = 0;
	pthread_mutex_unlock(&desk_lock);
	writer_add(EVENT_KEEP, NULL, 0);
	post_notice(analyzer, "New segment");
}

static void notice_limit(struct analyzer *analyzer, double fps_before)
{
	double fps = fps_limits_in_force(&analyzer->config.fps_limit);
	char buffer[LIVE_NOTICE_BYTES];
	struct text notice = TEXT_ON(buffer);

	if (fps == fps_before || analyzer->config.fps_limit.is_ab)
		return;
	text_format(&notice, "Limit %g fps", fps);
	post_notice(analyzer, fps ? buffer : "No limit");
}

static void take_options(struct analyzer *analyzer)
{
	bool recorded = analyzer->config.record, had_options = analyzer->config_version != 0;
	double fps_limit = fps_limits_in_force(&analyzer->config.fps_limit);
	enum present_option present_mode = analyzer->config.present_mode;

	if (!settings_refresh(&analyzer->config, &analyzer->config_version))
		return;
	if (had_options)
		notice_limit(analyzer, fps_limit);
	if (had_options && analyzer->config.present_mode != present_mode) {
		log_problem("the new present_mode applies when the game next builds its swapchain, as on a resize");
		post_notice(analyzer, "Present mode: at next resize");
	}
	OBSERVE(analyzer->analysis, SLOW_THRESHOLD, .slow_threshold_ns = (int64_t)(analyzer->config.slow_ms * NS_PER_MS));
	analyzer->gatherer.is_sampling = analyzer->config.profile;
	session_handle_crashes(analyzer->config.crash_handler);
	if (analyzer->config.record && !recorded)
		frame_log_start(&analyzer->frame_log, &analyzer->config, analyzer->t_ns);
	if (!analyzer->config.record && recorded)
		frame_log_stop(&analyzer->frame_log, analyzer->t_ns);
}

static void update_sensors(struct analyzer *analyzer)
{
	bool is_recording = frame_log_wants_sensors(&analyzer->frame_log, analyzer->t_ns) && analyzer->config.output_dir[0];
	const struct sensors *sensors =
		sensor_worker_update(analyzer->analysis, &analyzer->config, is_recording, analyzer->now_ns);

	if (sensors)
		frame_log_give_sensors(&analyzer->frame_log, sensors);
}

static void update_frame_log(struct analyzer *analyzer, uint32_t asked)
{
	struct frame_log *log = &analyzer->frame_log;
	bool was_asked = log->is_asked, toggles = asked & REQUEST_RECORD_TOGGLE;
	bool has_ended = writer_state() == RECORDING_ENDED, awaited_room = analyzer->awaits_room;

	if (asked & REQUEST_RECORD_STOP || (toggles && was_asked))
		frame_log_stop(log, analyzer->t_ns);
	if (asked & REQUEST_RECORD_START || (toggles && !was_asked))
		frame_log_start(log, &analyzer->config, analyzer->t_ns);
	if (log->is_asked && has_ended)
		frame_log_stop(log, analyzer->t_ns);
	if (analyzer->config.record_s)
		OBSERVE(analyzer->analysis, TIMED_RECORDING, .timed_recording = log->recorded);
	update_sensors(analyzer);
	frame_log_update(log, analyzer->analysis, analyzer->t_ns, asked & REQUESTS_FOR_ALL_FRAMES);
	if (log->is_asked && !was_asked && log->recorded.start_ns > analyzer->t_ns)
		post_notice(analyzer, "Recording starts after the delay");
	if (!log->is_asked && (was_asked || toggles))
		post_notice(analyzer, has_ended ? "Cannot record: a write failed" : "Recording stopped");
	analyzer->awaits_room = log->is_asked && writer_state() == RECORDING_AWAITS_ROOM;
	if (analyzer->awaits_room && !awaited_room)
		post_notice(analyzer, "Recording waits: disk full");
	settings_want_gpu_timing(log->is_asked || api_wants_gpu_time());
}

static void update_display(struct analyzer *analyzer)
{
	const struct config *config = &analyzer->config;
	bool is_wanted = config->display_timing == SWITCH_ON || rows_need_display_timing(config) || config->trace ||
	                 analyzer->frame_log.is_asked;

	display_follow(is_wanted ? analysis_last_present(analyzer->analysis)->swapchain : 0);
	for (struct display_totals update; display_take(&update);)
		OBSERVE(analyzer->analysis, DISPLAY, .display = update);
}

static void update_capture(struct analyzer *analyzer, uint32_t asked)
{
	struct capture_image image;

	if (asked & REQUEST_CAPTURE && !writer_folder()) {
		post_notice(analyzer, "No capture: no output folder");
	} else if (asked & REQUEST_CAPTURE && writer_is_stalled()) {
		post_notice(analyzer, "No capture: disk stalled");
	} else if (asked & REQUEST_CAPTURE && !capture_is_busy()) {
		struct capture_event event = { analyzer->t_ns, analysis_copy_spans(analyzer->analysis) };

		if (!writer_add(EVENT_CAPTURE, &event, sizeof(event)))
			free(event.spans);
		capture_ask(analysis_last_present(analyzer->analysis)->swapchain);
		painter_wake();
	}
	if (!capture_take(&image))
		return;
	post_notice(analyzer, image.rgb ? "Captured" : "Captured, with no picture");
	if (!writer_add(EVENT_CAPTURE_IMAGE, &image, sizeof(image)))
		free(image.rgb);
}

static void publish_status(struct analyzer *analyzer)
{
	static struct summary segment;
	bool has_segment = analysis_summarize_segment(analyzer->analysis, analyzer->now_ns, &segment);

	pthread_mutex_lock(&desk_lock);
	analysis_summarize(analyzer->analysis, SCOPE_RUN, REASON_ASKED, analyzer->now_ns, &last_status.run);
	last_status.recording = analyzer->frame_log.is_asked;
	TEXT_COPY_PLAIN(last_status.segment, has_segment ? segment.name : "");
	pthread_mutex_unlock(&desk_lock);
}

static void show_view(struct analyzer *analyzer)
{
	struct live_view *view = &analyzer->view;
	const struct present *last = analysis_last_present(analyzer->analysis);
	int64_t due_ns = analyzer->view_ns + (analyzer->has_update ? EARLY_VIEW_AFTER_NS : VIEW_EVERY_NS);
	bool has_work = analyzer->config.mode != MODE_OFF || settings_gpu_timing();
	bool is_due = analyzer->now_ns >= due_ns && last->at_ns > analyzer->view_ns;

	if (analyzer->config_version == analyzer->viewed_config_version &&
	    !(has_work && (is_due || last->swapchain != analyzer->viewed_swapchain)))
		return;
	analysis_view(analyzer->analysis, analyzer->now_ns, view);
	view->vram_used_bytes = view->vram_budget_bytes = ABSENT;
	/* Not on the painter, whose file would take one of the game's descriptors. */
	view->ram_bytes = (rows_shown(&analyzer->config).all & ROW_BIT(ROW_WORK)) ? process_ram_bytes() : ABSENT;
	view->fps_limit = fps_limits_in_force(&analyzer->config.fps_limit);
	view->ab_side = settings_side();
	view->recorded_ns = analyzer->t_ns - analyzer->frame_log.recorded.start_ns;
	view->recording = analyzer->frame_log.is_asked && view->recorded_ns >= 0 && writer_state() == RECORDING_GROWS;
	if (analyzer->now_ns - analyzer->notice_ns > NOTICE_NS)
		view->notice[0] = '\0';
	if (!painter_show(view, last->swapchain))
		return;
	analyzer->view_ns = analyzer->now_ns;
	analyzer->viewed_swapchain = last->swapchain;
	analyzer->viewed_config_version = analyzer->config_version;
	analyzer->has_update = false;
}

static void follow_focus(struct analyzer *analyzer, bool was_lost)
{
	analyzer->is_unfocused = was_lost || (analyzer->is_unfocused && !keys_focused_window());
	OBSERVE(analyzer->analysis, FOCUS, .focus = { clock_now_ns(), analyzer->is_unfocused || keys_window_is_hidden() });
}

/* For a ticket far ahead, since there will be no more receipts. */
static void answer_all_for_good(uint32_t ticket)
{
	ticket += INT32_MAX / 2;
	writer_add(EVENT_RECEIPT, &ticket, sizeof(ticket));
	writer_wake();
}

/* False once the game is leaving. */
static bool run_round(struct analyzer *analyzer)
{
	/* A request is made before its ticket is drawn, so every ticket up to this one is answered here. */
	uint32_t ticket = tickets, asked = atomic_exchange(&requests, 0);

	if (asked & REQUESTS_FOR_ALL_FRAMES && sample_feed_needs_time()) {
		requests |= asked;
		asked = 0;
		ticket = analyzer->last_ticket;
	}
	take_options(analyzer);
	sample_feed_take(analyzer->analysis, analyzer->gatherer.watch, &analyzer->config);
	if (asked & REQUEST_SEGMENT)
		take_segments(analyzer);
	follow_focus(analyzer, asked & REQUEST_FOCUS_LOST);
	gather_round(&analyzer->gatherer, asked & REQUESTS_FOR_ALL_FRAMES);
	if (asked & (REQUEST_FLUSH | REQUEST_DEVICE_LOST | REQUEST_EXIT | REQUEST_CRASH))
		OBSERVE(analyzer->analysis, SETTLE, .settle_ends_episode = asked & (REQUEST_EXIT | REQUEST_CRASH));
	analyzer->now_ns = analyzer->gatherer.now_ns;
	analyzer->t_ns = analysis_t_ns(analyzer->analysis, analyzer->now_ns);
	sample_feed_pass_on(analyzer->analysis, analyzer->now_ns, asked & (REQUEST_EXIT | REQUEST_CRASH));
	writer_watch(analyzer->now_ns);
	trials_update(analyzer->analysis, analyzer->t_ns, analyzer->is_unfocused);
	update_frame_log(analyzer, asked);
	update_display(analyzer);
	update_capture(analyzer, asked);
	summaries_update(&analyzer->gatherer, &analyzer->frame_log, &analyzer->config, asked, &last_crash);
	if (asked & REQUEST_EXIT) {
		answer_all_for_good(ticket);
		return false;
	}
	if (asked & REQUEST_STATUS)
		publish_status(analyzer);
	show_view(analyzer);
	oom_report_tell();
	if (ticket != analyzer->last_ticket)
		writer_add(EVENT_RECEIPT, &ticket, sizeof(ticket));
	analyzer->last_ticket = ticket;
	writer_wake();
	return true;
}

void analyzer_run(void)
{
	static struct analyzer analyzer;
	struct analysis_listener listener = {
		.context = &analyzer,
		.slow = on_slow,
		.window = on_window,
		.frame = on_frame,
		.segment = on_segment,
		.scene = on_scene,
		.counted = on_counted,
		.episode = on_episode,
		.sample = sample_feed_hear,
	};

	thread_own_descriptors();
	thread_wake_promptly();
	analyzer.analysis = analyzer.gatherer.analysis = analysis_create(&listener);
	analyzer.gatherer.watch = watch_create();
	if (!analyzer.analysis || !analyzer.gatherer.watch) {
		log_problem("the overlay is off: out of memory");
		answer_all_for_good(0);
		return;
	}
	OBSERVE(analyzer.analysis, INSPECTION,
	        .inspection = { settings_inspection()->zones, settings_inspection()->counters });
	for (uint32_t rings = eventcount_sequence(&wakeup); run_round(&analyzer); rings = eventcount_sequence(&wakeup))
		gather_sleep(&analyzer.gatherer, &wakeup, rings);
}
