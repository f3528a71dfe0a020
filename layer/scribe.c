#include "layer/scribe.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/thread.h"
#include "layer/analyst.h"
#include "layer/settings.h"

#define RELOAD_EVERY_NS (500 * NS_PER_MS)

enum event_kind {
	EVENT_SLOW,
	EVENT_WINDOW,
	EVENT_SUMMARY,
	EVENT_RECEIPT,
};

struct event {
	enum event_kind kind;
	uint32_t ticket;
	void *finding; /* The queue's, until it is written. */
};

static const struct run_info *run;
static const char *notify_path;
static _Atomic int64_t origin_ns;
static _Atomic bool absent;
static struct event storage[4096];
static struct ring events;
static struct bell work_bell, receipt_bell;
static _Atomic uint32_t last_receipt;
static bool has_news;

static void add(enum event_kind kind, const void *finding, size_t size_bytes)
{
	struct event event = { .kind = kind, .finding = absent ? NULL : malloc(size_bytes) };

	if (!event.finding)
		return;
	memcpy(event.finding, finding, size_bytes);
	if (!ring_push(&events, &event))
		free(event.finding);
	has_news = true;
}

void scribe_set_origin(int64_t first_present_ns)
{
	origin_ns = first_present_ns;
}

void scribe_add_slow(const struct slow_frame *slow)
{
	add(EVENT_SLOW, slow, sizeof(*slow));
}

void scribe_add_window(const struct window *window)
{
	add(EVENT_WINDOW, window, sizeof(*window));
}

void scribe_add_summary(const struct summary *summary)
{
	add(EVENT_SUMMARY, summary, sizeof(*summary));
}

void scribe_add_receipt(uint32_t ticket)
{
	ring_push(&events, &(struct event){ .kind = EVENT_RECEIPT, .ticket = ticket });
	has_news = true;
}

void scribe_wake(void)
{
	if (has_news)
		bell_ring(&work_bell);
	has_news = false;
}

void scribe_await(uint32_t ticket, int64_t deadline_ns)
{
	for (uint32_t rings = bell_rings(&receipt_bell);
	     (int32_t)(last_receipt - ticket) < 0 && !absent && clock_now_ns() < deadline_ns;
	     rings = bell_rings(&receipt_bell))
		bell_wait(&receipt_bell, rings, deadline_ns);
}

static void write_messages(struct recording *recording)
{
	static bool told_of_drops;

	if (ring_take_dropped(&events) && !told_of_drops) {
		log_problem("the recording lacks some events: the disk did not keep up");
		told_of_drops = true;
	}
	for (struct log_line line; log_take(&line);)
		recording_add_message(recording, origin_ns && line.at_ns > origin_ns ? line.at_ns - origin_ns : 0, line.text);
}

static void write_event(struct recording *recording, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SLOW:
		recording_add_slow(recording, event->finding, NULL);
		break;
	case EVENT_WINDOW:
		recording_add_window(recording, event->finding);
		break;
	case EVENT_SUMMARY:
		recording_add_summary(recording, event->finding);
		break;
	case EVENT_RECEIPT:
		last_receipt = event->ticket;
		bell_ring(&receipt_bell);
		break;
	}
	free(event->finding);
}

static void run_scribe(void)
{
	static struct config config;
	uint32_t config_version = 0;
	int64_t reload_at_ns = clock_now_ns() + RELOAD_EVERY_NS;

	thread_own_descriptors();
	settings_refresh(&config, &config_version);

	struct recording *recording = recording_create(config.output_dir, notify_path, run);

	for (;;) {
		uint32_t rings = bell_rings(&work_bell);

		if (clock_now_ns() >= reload_at_ns) {
			if (settings_reload())
				analyst_wake();
			reload_at_ns = clock_now_ns() + RELOAD_EVERY_NS;
		}
		write_messages(recording);
		for (struct event event; ring_pop(&events, &event);)
			write_event(recording, &event);
		bell_wait(&work_bell, rings, reload_at_ns);
	}
}

void scribe_start(const struct run_info *run_info, const char *notify)
{
	run = run_info;
	notify_path = notify;
	RING_INIT_ON(&events, storage);
	absent = !thread_start("culprit-scribe", run_scribe, "the recording");
}
