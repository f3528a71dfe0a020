/* The thread that writes the recording, takes the census and reloads the ini file, so that a slow disk delays nothing
 * else. */
#pragma once

#include "layer/swapchain/capture.h"
#include "recording/write/recording.h"
#include "recording/write/recording_trials.h"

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
	EVENT_SCENE,           /* struct scene_event */
	EVENT_AB,              /* struct ab_event */
	EVENT_PLACEMENT,       /* struct placement_event */
	EVENT_MESSAGE,         /* struct note */
	EVENT_FRAMES,          /* An array of struct frame_record. */
	EVENT_RECORDED_FRAMES, /* The same, for frames.csv too. */
	EVENT_SAMPLES,         /* An array of struct sample_event. */
	EVENT_CAPTURE,         /* struct capture_event */
	EVENT_CAPTURE_IMAGE,   /* struct capture_image, whose pixels become the writer's */
	EVENT_CRASH,           /* struct crash */
	EVENT_RECEIPT,         /* uint32_t, a ticket: all that its request asked for has been added. */
};

struct slow_event {
	struct slow_frame slow;
	struct frame_breakdown breakdown;
};

struct zones_event {
	int64_t t_ns;
	struct zone_table *gpu, *cpu; /* Become the writer's. Either may be NULL. */
	bool is_last;
};

struct capture_event {
	int64_t t_ns;
	struct span_log *spans; /* Becomes the writer's. May be NULL. */
};

/* Both arguments live for ever; `notify` may be NULL. */
void writer_start(const struct run_info *run_info, const char *notify);

/* The analyzer. None of these waits. */

void writer_set_origin(int64_t first_present_ns);
/* Takes a copy. False, with the event dropped, when the disk is too far behind. */
bool writer_add(enum event_kind kind, const void *data, size_t size_bytes);
/* Whether many events, or several copies of the zones, wait to be written. */
bool writer_is_behind(void);
/* Has the writer write what was added. */
void writer_wake(void);
/* At each round: notices a stalled disk. */
void writer_watch(int64_t now_ns);

/* Any thread. */

/* Whether that ticket's receipt was reached before the deadline. Safe in a signal handler. */
bool writer_await(uint32_t ticket, int64_t deadline_ns);
/* The run's folder; NULL if it has none. */
const char *writer_folder(void);
enum recording_state writer_state(void);
/* Whether the disk has not answered for some seconds. */
bool writer_is_stalled(void);
