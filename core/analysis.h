/* From observations to findings. One thread; no clock, file or Vulkan. Only analysis_observe changes what it will find,
 * so the same observations always give the same verdicts.
 *
 * In each round the caller samples the threads. It then observes the presents so far, the samples with their calls, any
 * GPU batches, and last OBSERVED_ADVANCE. A frame is judged some time after its end, when all about it is in. */
#pragma once

#include "core/blame/baseline.h"
#include "core/frames/spans.h"
#include "core/input/definitions.h"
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
	/* `frame` hears of a frame as soon as it is judged; `slow` and these two only once its phase is known. Either may
	 * be NULL. */
	void (*counted)(void *context, const struct judged_frame *frame);
	void (*episode)(void *context, const struct episode *episode);
	/* Hears what goes into a recording with the samples. May be NULL only if sampling never starts. */
	void (*sample)(void *context, const struct sample_event *event);
	/* Hears each observation that a replay needs, just after it has taken effect. May be NULL. */
	void (*observed)(void *context, const struct observation *observation);
};

/* NULL if out of memory. */
struct analysis *analysis_create(const struct analysis_listener *listener);
/* Accepts NULL. */
void analysis_destroy(struct analysis *analysis);

/* False if it was left out: it makes no sense, or there is no room. A present that finds too many frames waiting must
 * be offered again after OBSERVED_ADVANCE. Its enums must be in range. core/observe.h has helpers. */
bool analysis_observe(struct analysis *analysis, const struct observation *observation);

/* Names, counters and stacks in the findings point into these, and last as long as the analysis. */
const struct definitions *analysis_definitions(const struct analysis *analysis);
/* The pipelines whose names the waiting frames may want, the oldest first. Returns their number. */
size_t analysis_unnamed_pipelines(struct analysis *analysis, uint64_t *pipelines, size_t capacity);
/* Whether a slow frame cannot be judged for want of the profiler's samples. */
bool analysis_awaits_samples(struct analysis *analysis);

/* For the thread watch: whom to look at in every round. */
const struct frame_threads *analysis_frame_threads(const struct analysis *analysis);
/* Whether all threads are worth a look: the frame in progress is late, or a slow one has ended since they last had one.
 */
bool analysis_wants_full_poll(const struct analysis *analysis, int64_t now_ns, int64_t all_polled_ns);

void analysis_list_unsettled(const struct analysis *analysis, struct unsettled *unsettled);

/* The last present of the window that the statistics follow; all zeros before the first. */
const struct present *analysis_last_present(const struct analysis *analysis);
/* A moment as the findings count it, from the first present. */
int64_t analysis_t_ns(const struct analysis *analysis, int64_t at_ns);

/* The frames that have ended and are not yet judged, from index 0; false past the last, and outside play. All of a
 * frame's time is `unattributed` until then. */
bool analysis_peek_frame(struct analysis *analysis, size_t index, struct frame_record *record);

/* The caller follows a summary that it writes with OBSERVED_SUMMARY. */
void analysis_summarize(struct analysis *analysis, enum summary_scope scope, enum summary_reason reason, int64_t at_ns,
                        struct summary *summary);
/* The open segment so far; false if there is none. */
bool analysis_summarize_segment(struct analysis *analysis, int64_t at_ns, struct summary *summary);
const struct stutter_map *analysis_map(const struct analysis *analysis);
/* A copy in one block, which the caller frees; NULL if out of memory. */
struct span_log *analysis_copy_spans(const struct analysis *analysis);
/* The CPU's tree or the GPU's, in one block, which the caller frees; NULL if it is empty or out of memory. */
struct zone_table *analysis_copy_zones(const struct analysis *analysis, bool cpu);
/* All of the view but its memory figures, the recording and the notice. */
void analysis_view(const struct analysis *analysis, int64_t at_ns, struct live_view *view);
