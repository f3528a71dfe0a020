/* Saves what the analysis has learnt, so that a replay can start in the middle of a run.
 *
 * Only long-lived state is saved. What lasts for a second or less (waiting frames, batches, notes, running samples) is
 * rebuilt from observations. So a replay restores one saved state, observes up to the next without reporting, restores
 * that one too, and from there on gives the live verdicts:
 *
 *     saved state    observations    saved state    observations ...
 *     |------------ lead-in ------------------|------ reported ------
 *
 * A new member that outlives a second and bears on a verdict belongs here, and in recording/observations/schema.c. */
#pragma once

#include "core/analysis_private.h"

#define SAVED_STATES_NEEDED 2
/* The shortest lead-in that rebuilds all the short-lived state. */
#define LEAD_IN_MIN_NS (1500 * NS_PER_MS)
#define LEAD_IN_MIN_FRAMES 16

/* The kinds of record, in the order of a saved state. The parts of a thread or a tree follow that thread or tree. */
enum saved_kind {
	SAVED_BASICS,      /* struct saved_basics */
	SAVED_STALL,       /* struct interval */
	SAVED_THREAD,      /* struct thread_state, without the next two */
	SAVED_WAIT_SITE,   /* struct wait_site */
	SAVED_SLICE,       /* struct slice */
	SAVED_ZONE_TREE,   /* struct saved_zone_tree */
	SAVED_ZONE,        /* struct zone_node */
	SAVED_ZONE_THREAD, /* struct zone_thread, without its open zones */
	SAVED_OPEN_ZONE,   /* struct open_zone */
	SAVED_SAMPLING,    /* struct saved_sampling */
	SAVED_STACK_LOG,   /* struct thread_stack_log, without its arrays */
	SAVED_WAIT,        /* struct stack_entry */
	SAVED_USUAL_ENTRY, /* struct usual_entry */
	SAVED_END,         /* struct saved_end */
	SAVED_KIND_COUNT,
};

/* The members of struct analysis that are saved under their own names. */
/* clang-format off */
#define EACH_BASIC(X) \
	X(slow_ns) X(origin_ns) X(learnt_ns) X(stall_ended_ns) X(presents) X(follow) X(frame_threads) X(blame) \
	X(ordinary_run) X(timed_run) X(usual) X(unfocused) X(unfocused_before) X(timed) X(display) X(sensors) X(sensor_signs)
/* clang-format on */

struct saved_basics {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name. */
#define DECLARE(member) __typeof__(((struct analysis *)0)->member) member;
	EACH_BASIC(DECLARE)
#undef DECLARE
	uint64_t waiting_frames;
	struct phases phases; /* With no frame held. */
	struct episode episode;
	bool has_segment;
	char segment_name[LABEL_BYTES];
	struct scene_progress scenes;
};

struct saved_zone_tree {
	bool is_cpu;
	uint64_t learnt_frames;
};

struct saved_sampling {
	struct sampling sampling;
	int64_t sampled_from_ns, complete_ns, emitted_until_ns, flushed_ns;
	uint32_t learnt_frames;
};

struct saved_end {
	int64_t at_ns;
};

struct saved_listener {
	void *context;
	void (*emit)(void *context, enum saved_kind kind, const void *record);
};

/* Where the records of a saved state go. Starts zeroed for each. */
struct restoring {
	struct thread_state *thread;
	size_t wait_sites;
	struct zone_tree *tree;
	struct zone_thread *zone_thread;
	int32_t stack_log_tid;
	size_t waits_emitted;
};

/* Returns how many frames have been judged since the run's start. */
uint64_t analysis_judged_frames(const struct analysis *analysis);
/* Call just after OBSERVED_ADVANCE. A state cannot be saved while frames are held back. */
bool analysis_can_save(const struct analysis *analysis);
void analysis_save(const struct analysis *analysis, int64_t at_ns, const struct saved_listener *listener);
/* Takes the records in order. The statistics restart. The listener may be called for held-back frames and for scenes.
 * Returns false if the record is invalid or memory runs out. */
bool analysis_restore(struct analysis *analysis, struct restoring *restoring, enum saved_kind kind, const void *record);
