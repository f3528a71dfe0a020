/* The thread that writes the recording, takes the census and reloads the ini file, so that a slow disk delays nothing
 * else. */
#pragma once

#include "layer/capture.h"
#include "recording/recording.h"
#include "recording/trials.h"

/* Each with what it carries. */
enum event_kind {
	EVENT_SLOW,            /* struct slow_event */
	EVENT_EPISODE,         /* struct episode */
	EVENT_WINDOW,          /* struct window */
	EVENT_SUMMARY,         /* struct summary */
	EVENT_MAP,             /* struct stutter_map */
	EVENT_CHECKPOINT,      /* struct checkpoint, up to the last place of its map */
	EVENT_ZONES,           /* struct zones_event */
	EVENT_KEEP,            /* Nothing: the user has done something that makes the run worth keeping. */
	EVENT_RANKING,         /* Nothing: the census's ranking is wanted. */
	EVENT_SCENE,           /* struct scene_news */
	EVENT_AB,              /* struct ab_news */
	EVENT_PLACEMENT,       /* struct placement_news */
	EVENT_MESSAGE,         /* struct note */
	EVENT_FRAMES,          /* An array of struct frame_record. */
	EVENT_RECORDED_FRAMES, /* The same, for frames.csv too. */
	EVENT_SAMPLES,         /* An array of struct sample_news. */
	EVENT_CAPTURE,         /* struct capture_event */
	EVENT_CAPTURE_IMAGE,   /* struct capture_image, whose pixels become the scribe's */
	EVENT_CRASH,           /* struct crash */
	EVENT_RECEIPT,         /* uint32_t, a ticket: all that its request asked for has been added. */
};

struct slow_event {
	struct slow_frame slow;
	struct anatomy anatomy;
};

struct zones_event {
	int64_t t_ns;
	struct zone_table *gpu, *cpu; /* Become the scribe's. Either may be NULL. */
	bool is_last;
};

struct capture_event {
	int64_t t_ns;
	struct span_log *spans; /* Becomes the scribe's. May be NULL. */
};

/* Both arguments live for ever; `notify` may be NULL. */
void scribe_start(const struct run_info *run_info, const char *notify);

/* The analyst. None of these waits. */

void scribe_set_origin(int64_t first_present_ns);
/* Takes a copy. False, with the event dropped, when the disk is too far behind. */
bool scribe_add(enum event_kind kind, const void *data, size_t size_bytes);
/* Whether many events, or several copies of the zones, wait to be written. */
bool scribe_is_behind(void);
/* Has the scribe write what was added. */
void scribe_wake(void);
/* At each round: notices a stalled disk. */
void scribe_watch(int64_t now_ns);

/* Any thread. */

/* Whether that ticket's receipt was reached before the deadline. Safe in a signal handler. */
bool scribe_await(uint32_t ticket, int64_t deadline_ns);
/* The run's folder; NULL if it has none. */
const char *scribe_folder(void);
enum recording_state scribe_state(void);
/* Whether the disk has not answered for some seconds. */
bool scribe_is_stalled(void);
