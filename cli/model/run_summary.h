/* All that a report needs to know of one run, gathered in one pass. Its strings are plain, except within JSON. */
#pragma once

#include "base/log.h"
#include "cli/model/gpu_stutters.h"
#include "core/stats/patterns.h"
#include "recording/format.h"
#include "recording/import/series.h"
#include "recording/read/reader.h"
#include "recording/write/recording.h"

#define RUN_SUMMARY_MESSAGES_MAX 20
#define RUN_SUMMARY_THREADS_MAX 32

struct thread_loss {
	char name[THREAD_NAME_BYTES];
	int64_t lost_ns;
};

/* The lists in `course` stop at this length. */
#define RUN_SUMMARY_LIST_MAX 2000

/* The frames of a series stand for a part of the run: events count only within them. */
struct run_summary_part {
	struct series *series; /* Its frames get their phases, unless all of them count. */
	double from_s, to_s;   /* For events that are no frames. */
	bool counts_all;
};

struct run_summary {
	struct run_info run;
	json_t *start_event;
	json_t *summary_event; /* NULL if the run left none. */
	/* With no summary_event, has only `causes` and `worst`, worked out from the slow events. */
	struct summary summary;
	bool is_sampled; /* The summary's `frames` are samples, taken over its length. */
	int64_t end_ns;
	int64_t frames_at_crash, frames_at_loss; /* The run's count at its last fatal signal and lost device, or ABSENT. */
	uint64_t run_frames;                     /* Its count at its end, also if the digest is of a part. */
	uint64_t slow_events;
	struct stutter *stutters; /* In order of time, without `stopped`. */
	size_t stutter_count, stutter_capacity;
	struct cause_loss stopped;
	/* For each cause, the threads at fault, most time lost first. */
	struct thread_loss threads[CAUSE_COUNT][RUN_SUMMARY_THREADS_MAX];
	struct patterns patterns;
	struct gpu_stutters gpu_stutters;
	struct log_line messages[RUN_SUMMARY_MESSAGES_MAX]; /* The first ones; `at_ns` counts from the first present. */
	uint64_t message_count;
	struct damage damage;
	/* Those of the report's fields that pass events on: segments, map, scenes, growth, captures, game_messages, crash,
	 * end, ab, placement, slowdowns, loads, and those of the `zones` event. */
	json_t *run_events;
	json_t *episodes;              /* All of them, however many the lists above leave out. */
	struct episode worst_slowdown; /* The one that lost most time or, if none lost any, the longest. */
	/* The run has these, but only for the whole of it, and the digest is of a part. */
	bool leaves_out_zones, leaves_out_counters;
};

/* The caller owns the result of each. NULL, with a sentence added to `problem`, on failure. `part` is NULL for a whole
 * run. */
struct run_summary *run_summary_create(const char *path, const struct run_summary_part *part, struct text *problem);
/* For frames that came without events. */
struct run_summary *run_summary_create_imported(const struct series *series, struct text *problem);
/* From a run's own word, and from its folder too if that can be read. */
struct run_summary *run_summary_create_notified(const struct notify_slot *slot, struct text *problem);
/* Accepts NULL. */
void run_summary_destroy(struct run_summary *run_summary);

/* Adds the event to that list in `course`, unless the list is full. */
void run_summary_list_event(struct run_summary *run_summary, const char *key, json_t *event);
/* Whether a `slow` event is one of the series' frames. */
bool run_summary_is_among(const struct series *series, const json_t *event);
/* Whether a `census` event tells of later growth than `held`, which may be NULL. */
bool run_summary_replaces_growth(const json_t *event, const json_t *held);
/* Whether it is a stutter or a freeze. */
bool run_summary_is_loss(const json_t *event);
/* Gives the run's frames the phases and stutters that its events tell of. */
void run_summary_mark_frames(const struct run_summary *run_summary, struct series *series);
