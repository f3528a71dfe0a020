/* From presents, looks, calls and GPU batches to findings. One thread; no clock, file or Vulkan.
 *
 * In each round the caller takes its looks, then adds the presents so far, then the looks with their calls, then any
 * GPU batches, and then calls analysis_advance. A frame is judged some time after its end, when all about it is in. */
#pragma once

#include "core/blame/baseline.h"
#include "core/frames/spans.h"
#include "core/input/note.h"
#include "core/live.h"
#include "core/profile/sample_store.h"
#include "core/stats/totals.h"

struct analysis;

struct analysis_listener {
	void *context;
	void (*slow)(void *context, const struct slow_frame *slow, const struct frame_breakdown *breakdown);
	void (*window)(void *context, const struct window *window);
	/* These may be NULL, the second two only if no note is added and nothing is loaded. */
	void (*frame)(void *context, const struct frame_record *record);
	void (*segment)(void *context, const struct summary *summary);
	void (*scene)(void *context, const struct scene_event *event);
	/* Writes the name that the game gave a pipeline, if any. May be NULL. */
	void (*name_pipeline)(uint64_t pipeline, char *name, size_t capacity);
	/* `frame` hears of a frame as soon as it is judged; `slow` and these two only once its phase is known. Either may
	 * be NULL. */
	void (*counted)(void *context, const struct judged_frame *frame);
	void (*episode)(void *context, const struct episode *episode);
};

/* NULL if out of memory. */
struct analysis *analysis_create(const struct analysis_listener *listener);
/* Accepts NULL. */
void analysis_destroy(struct analysis *analysis);

/* 0 is auto. */
void analysis_set_slow_ns(struct analysis *analysis, int64_t slow_ns);

/* Once, before any batch. The list is NULL with no counters. Without `zones`, steps serve only the frames' counters. */
void analysis_inspect(struct analysis *analysis, bool zones, const struct counter_list *counter_list);

/* When sampling starts or changes. The listener and the stacks must be the same each time, and outlive the analysis. */
void analysis_start_sampling(struct analysis *analysis, const struct sample_listener *listener,
                             const struct stack_table *stacks, int64_t period_ns);
/* Hands on all the samples and waits that are left. */
void analysis_stop_sampling(struct analysis *analysis, int64_t at_ns);
/* These are ignored while sampling is stopped. The second says that all samples before the time have been added. */
void analysis_add_sample(struct analysis *analysis, const struct sample *sample);
void analysis_complete_samples(struct analysis *analysis, int64_t until_ns);
/* Whether a slow frame cannot be judged for want of them. */
bool analysis_awaits_samples(struct analysis *analysis);

/* False if so many frames wait that this present must be offered again after analysis_advance. */
bool analysis_add_present(struct analysis *analysis, const struct present *present, uint64_t focused_window);
void analysis_add_thread_sample(struct analysis *analysis, const struct thread_sample *thread_sample,
                                const struct calls_since *since);
void analysis_add_batch(struct analysis *analysis, const struct gpu_batch *batch);
void analysis_add_display(struct analysis *analysis, const struct display_totals *event);
/* They belong to the frame that a present at that time ends, which may be added before or after them. */
void analysis_add_commands(struct analysis *analysis, int64_t at_ns, const struct command_totals *commands);
/* Of any kind but a message. False if too many wait, and it is dropped. */
bool analysis_add_note(struct analysis *analysis, const struct note *note);
/* The window has been hidden or has lost the focus that it had; or it is back. */
void analysis_set_focus(struct analysis *analysis, int64_t at_ns, bool is_lost);
/* All frames that end in this stretch, counted from the first present, are play. */
void analysis_count_every_frame(struct analysis *analysis, struct interval t);
/* The whole process stood still. */
void analysis_add_stop(struct analysis *analysis, struct interval stop);
void analysis_add_pressure(struct analysis *analysis, const struct pressure_sample *sample);
/* They stand for all frames until the next. Only those in `fresh` were read at that time. */
void analysis_add_sensors(struct analysis *analysis, int64_t at_ns, const struct sensors *sensors, uint32_t fresh);
/* As VK_EXT_memory_budget tells them. */
void analysis_add_vram_budget(struct analysis *analysis, int64_t at_ns, int64_t used_bytes, int64_t budget_bytes);

/* For the thread watch: whom to look at in every round. */
const struct frame_threads *analysis_frame_threads(const struct analysis *analysis);
/* Whether all threads are worth a look: the frame in progress is late, or a slow one has ended since they last had one.
 */
bool analysis_wants_full_poll(const struct analysis *analysis, int64_t now_ns, int64_t all_polled_ns);

/* Judges the frames that are ready. `polled_ns` is when this round's looks began. With `all`, waits for nothing. */
void analysis_advance(struct analysis *analysis, int64_t polled_ns, bool all);

/* Counts the frames that are held back to see whether they are play, without waiting for more. */
void analysis_settle(struct analysis *analysis, bool ends_episode);
void analysis_list_unsettled(const struct analysis *analysis, struct unsettled *unsettled);

/* The last present of the window that the statistics follow; all zeros before the first. */
const struct present *analysis_last_present(const struct analysis *analysis);
/* A moment as the findings count it, from the first present. */
int64_t analysis_t_ns(const struct analysis *analysis, int64_t at_ns);

/* The frames that have ended and are not yet judged, from index 0; false past the last, and outside play. All of a
 * frame's time is `unattributed` until then. */
bool analysis_peek_frame(struct analysis *analysis, size_t index, struct frame_record *record);

/* A summary of SCOPE_PERIOD also begins the next period. */
void analysis_summarize(struct analysis *analysis, enum summary_scope scope, enum summary_reason reason, int64_t at_ns,
                        struct summary *summary);
/* For the end of the run. */
void analysis_end_segment(struct analysis *analysis, enum summary_reason reason, int64_t at_ns);
/* The open segment so far; false if there is none. */
bool analysis_summarize_segment(struct analysis *analysis, int64_t at_ns, struct summary *summary);
const struct stutter_map *analysis_map(const struct analysis *analysis);
/* A copy in one block, which the caller frees; NULL if out of memory. */
struct span_log *analysis_copy_spans(const struct analysis *analysis);
/* The CPU's tree or the GPU's, in one block, which the caller frees; NULL if it is empty or out of memory. */
struct zone_table *analysis_copy_zones(const struct analysis *analysis, bool cpu);
/* All of the view but its memory figures, the recording and the notice. */
void analysis_view(const struct analysis *analysis, int64_t at_ns, struct live_view *view);
