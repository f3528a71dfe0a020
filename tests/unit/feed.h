/* Short ways for a scripted game to give observations to the analysis. */
#pragma once

#include "core/analysis_private.h"
#include "core/observe.h"

static inline bool feed_present(struct analysis *analysis, const struct present *present, uint64_t focused_window)
{
	return OBSERVE(analysis, PRESENT, .present = { *present, focused_window });
}

static inline bool feed_note(struct analysis *analysis, const struct note *note)
{
	return OBSERVE(analysis, NOTE, .note = *note);
}

static inline void feed_advance(struct analysis *analysis, int64_t polled_ns, bool all)
{
	OBSERVE(analysis, ADVANCE, .advance = { polled_ns, all });
}

/* A script says what a thread does, so its samples skip the classification. The calls need no names. */
static inline void feed_thread_sample(struct analysis *analysis, const struct thread_sample *sample,
                                      const struct calls_since *since)
{
	for (size_t i = 0; i < since->count; i++)
		OBSERVE(analysis, CALL, .call = { sample->tid, since->calls[i], "vkCall" });
	observe_calls(analysis, sample->tid, &(struct calls_since){ .sums = since->sums });
	analysis_take_thread_sample(analysis, sample);
}
