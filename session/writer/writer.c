#include "session/writer/writer.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/thread.h"
#include "config/describe.h"
#include "config/options.h"
#include "core/input/note.h"
#include "os/crash.h"
#include "session/analyzer/analyzer.h"
#include "session/settings.h"
#include "session/workers/profiler.h"
#include "session/writer/leak_check.h"
#include "session/writer/png_worker.h"

#define CHORES_EVERY_NS (500 * NS_PER_MS)
#define QUEUED_BYTES_MAX (32 * 1024 * 1024)
#define BEHIND_EVENTS 64
#define STALLED_AFTER_NS (5 * NS_PER_S)
#define MIB (1024.0 * 1024)

struct event {
	enum event_kind kind;
	uint32_t size_bytes;
	void *data; /* The queue's, until it is written. */
};

static const struct run_info *run;
static const char *notify_path;
static _Atomic int64_t origin_ns;
static _Atomic bool absent, dropped;
static _Atomic(const char *) folder;
static _Atomic enum recording_state state;
/* It moves with each event and each waking, so twice a second at least. */
static _Atomic uint32_t progress, stalled_at = UINT32_MAX;

static struct event storage[8192];
static struct ring events;
static _Atomic size_t queued_bytes, queued_events, queued_zones;
static struct eventcount work_wakeup, receipt_wakeup;
static _Atomic uint32_t last_receipt;
static bool has_update;

static struct config config;
static uint32_t config_version;
static struct leak_check leak_check;

bool writer_add(enum event_kind kind, const void *data, size_t size_bytes)
{
	/* What is small may go past the limit, so that a receipt gets through. */
	bool fits = !absent && (queued_bytes < QUEUED_BYTES_MAX || size_bytes < 64);
	struct event event = { kind, size_bytes, fits ? malloc(size_bytes + 1) : NULL };

	if (event.data && size_bytes)
		memcpy(event.data, data, size_bytes);
	if (!event.data || !ring_push(&events, &event)) {
		dropped |= !fits || event.data;
		free(event.data);
		return false;
	}
	queued_bytes += size_bytes;
	queued_events++;
	queued_zones += kind == EVENT_ZONES;
	return has_update = true;
}

bool writer_is_behind(void)
{
	return queued_events >= BEHIND_EVENTS || queued_zones > 1;
}

void writer_set_origin(int64_t first_present_ns)
{
	origin_ns = first_present_ns;
}

void writer_wake(void)
{
	if (has_update)
		eventcount_notify(&work_wakeup);
	has_update = false;
}

static void tell_of_stall(void)
{
	log_problem("the disk has not answered for %.0f s, so the recording waits in memory", ns_to_s(STALLED_AFTER_NS));
}

void writer_watch(int64_t now_ns)
{
	static int64_t polled_ns, stuck_ns;
	static uint32_t last_progress;
	static bool has_told;
	uint32_t progress_now = progress;

	stuck_ns = progress_now == last_progress ? stuck_ns + MIN(now_ns - polled_ns, ANALYZER_ROUND_MAX_NS) : 0;
	last_progress = progress_now;
	polled_ns = now_ns;
	if (absent || stuck_ns < STALLED_AFTER_NS)
		return;
	stalled_at = progress_now;
	/* Not on this thread, since stderr may be a file on the same disk. */
	if (!has_told)
		thread_start("culprit-notice", tell_of_stall, "the notice of a stalled disk");
	has_told = true;
}

bool writer_is_stalled(void)
{
	return stalled_at == progress;
}

bool writer_await(uint32_t ticket, int64_t deadline_ns)
{
	for (;;) {
		uint32_t rings = eventcount_sequence(&receipt_wakeup);

		if ((int32_t)(last_receipt - ticket) >= 0)
			return true;
		if (absent || writer_is_stalled() || clock_now_ns() >= deadline_ns)
			return false;
		eventcount_wait(&receipt_wakeup, rings, deadline_ns);
	}
}

const char *writer_folder(void)
{
	return folder;
}

enum recording_state writer_state(void)
{
	return state;
}

static int64_t t_of(int64_t at_ns)
{
	return origin_ns && at_ns > origin_ns ? at_ns - origin_ns : 0;
}

static void write_problems(struct recording *recording)
{
	static bool told_of_drops;

	if (dropped && !told_of_drops) {
		log_problem("the recording lacks some events: the disk did not keep up");
		told_of_drops = true;
	}
	for (struct log_line line; log_take(&line);)
		recording_add_message(recording, t_of(line.at_ns), line.text);
}

static void write_crash(struct recording *recording, const struct crash *crash)
{
	char module[PATH_MAX] = "";
	uint64_t offset = 0;

	crash_locate(crash->address, module, sizeof(module), &offset);
	recording_add_crash(recording, t_of(clock_now_ns()), crash->signal, crash->tid, module, offset);
}

static void write_ranking(struct recording *recording)
{
	struct resource_ranking ranking;

	if (leak_check_rank(&leak_check, &ranking))
		recording_add_ranking(recording, &ranking);
}

static void write_checkpoint(struct recording *recording, const struct checkpoint *checkpoint)
{
	struct resource_ranking ranking;

	recording_set_checkpoint(recording, checkpoint, leak_check_rank(&leak_check, &ranking) ? &ranking : NULL);
}

static void write_zones(struct recording *recording, const struct zones_event *event)
{
	recording_set_zones(recording, event->t_ns, event->gpu, event->cpu, event->is_last);
	free(event->gpu);
	free(event->cpu);
}

static void write_capture(struct recording *recording, const struct event *event)
{
	static int number;

	if (event->kind == EVENT_CAPTURE) {
		static char in_force[CONFIG_DESCRIPTION_BYTES];
		const struct capture_event *capture = event->data;
		struct text text = TEXT_ON(in_force);

		settings_refresh(&config, &config_version);
		config_describe(&config, &text);
		number = recording_add_capture(recording, capture->t_ns, capture->spans, in_force);
		free(capture->spans);
		return;
	}
	png_worker_enqueue(recording, number, event->data);
}

static void write_event(struct recording *recording, const struct event *event)
{
	const void *data = event->data;

	switch (event->kind) {
	case EVENT_SLOW:
		/* Its stack's nodes go first. */
		if (((const struct slow_frame *)data)->stack)
			recording_add_samples(recording, profiler_stacks(), NULL, 0);
		recording_add_slow(recording, data, &((const struct slow_event *)data)->breakdown);
		break;
	case EVENT_EPISODE:
		recording_add_episode(recording, data);
		break;
	case EVENT_WINDOW:
		recording_add_window(recording, data);
		break;
	case EVENT_SUMMARY:
		recording_add_summary(recording, data);
		break;
	case EVENT_MAP:
		recording_add_map(recording, data);
		break;
	case EVENT_CHECKPOINT:
		write_checkpoint(recording, data);
		break;
	case EVENT_ZONES:
		write_zones(recording, data);
		break;
	case EVENT_KEEP:
		recording_keep(recording);
		break;
	case EVENT_RANKING:
		write_ranking(recording);
		break;
	case EVENT_SCENE:
		recording_add_scene(recording, data);
		leak_check_hear_of_scene(&leak_check, recording, data);
		break;
	case EVENT_AB:
		recording_add_ab(recording, data);
		break;
	case EVENT_PLACEMENT:
		recording_add_placement(recording, data);
		break;
	case EVENT_MESSAGE:
		recording_add_game_message(recording, t_of(((const struct note *)data)->at_ns),
		                           ((const struct note *)data)->text);
		break;
	case EVENT_FRAMES:
	case EVENT_RECORDED_FRAMES:
		recording_add_frames(recording, data, event->size_bytes / sizeof(struct frame_record),
		                     event->kind == EVENT_RECORDED_FRAMES);
		break;
	case EVENT_SAMPLES:
		recording_add_samples(recording, profiler_stacks(), data, event->size_bytes / sizeof(struct sample_event));
		break;
	case EVENT_CAPTURE:
	case EVENT_CAPTURE_IMAGE:
		write_capture(recording, event);
		break;
	case EVENT_CRASH:
		write_crash(recording, data);
		break;
	case EVENT_RECEIPT:
		last_receipt = *(const uint32_t *)data;
		eventcount_notify(&receipt_wakeup);
		break;
	}
}

static void keep_if_asked(struct recording *recording)
{
	static bool kept;

	if (!kept && (!config.keep_mib || options_ask_to_record(&config))) {
		recording_keep(recording);
		kept = true;
	}
}

static void do_chores(struct recording *recording)
{
	static bool pruned;

	if (settings_reload())
		analyzer_wake();
	settings_refresh(&config, &config_version);
	keep_if_asked(recording);
	if (!writer_folder())
		return;
	leak_check_update(&leak_check, recording, (int64_t)(config.census_s * NS_PER_S), t_of(clock_now_ns()));
	if (!pruned)
		recording_prune(recording, (uint64_t)(config.keep_mib * MIB));
	pruned = true;
}

static void publish(const struct recording *recording)
{
	folder = recording_folder(recording);
	state = recording_state(recording);
	progress++;
}

static void run_writer(void)
{
	int64_t chores_at_ns = clock_now_ns() + CHORES_EVERY_NS;

	thread_own_descriptors();
	/* Its waking never takes a processor from the game. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	settings_refresh(&config, &config_version);

	struct recording *recording = recording_create(config.output_dir, notify_path, run);

	keep_if_asked(recording);
	for (;;) {
		uint32_t rings = eventcount_sequence(&work_wakeup);

		recording_update(recording, t_of(clock_now_ns()));
		publish(recording);
		write_problems(recording);
		for (struct event event; ring_pop(&events, &event);) {
			write_event(recording, &event);
			publish(recording);
			queued_bytes -= event.size_bytes;
			queued_events--;
			queued_zones -= event.kind == EVENT_ZONES;
			free(event.data);
		}
		if (clock_now_ns() >= chores_at_ns) {
			do_chores(recording);
			chores_at_ns = clock_now_ns() + CHORES_EVERY_NS;
		} else {
			eventcount_wait(&work_wakeup, rings, chores_at_ns);
		}
	}
}

void writer_start(const struct run_info *run_info, const char *notify)
{
	run = run_info;
	notify_path = notify;
	RING_INIT_ON(&events, storage);
	absent = !thread_start("culprit-writer", run_writer, "the recording");
}
