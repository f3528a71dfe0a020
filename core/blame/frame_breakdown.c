#include "core/blame/frame_breakdown.h"

#include <string.h>

#include "base/macros.h"

/* A thread is listed only if it was busy for this share of the frame. */
#define NOTABLE_SHARE 0.05f

void frame_breakdown_pick_threads(const struct evidence *evidence, int32_t at_fault, struct frame_breakdown *breakdown)
{
	struct interval span = evidence->frame->span;
	float weights[BREAKDOWN_THREADS_MAX], length_ns = (float)(span.end_ns - span.start_ns);

	breakdown->thread_count = 0;
	for (size_t i = 0; i < evidence->threads->count; i++) {
		const struct thread_state *thread = evidence->threads->all[i];
		struct activity_times times = { 0 };

		timeline_sum(&thread->timeline, span, evidence->gpu_busy, &times);

		float busy = activity_times_total(&times, ACTIVITIES_WORK) / length_ns;
		float weight = thread->tid == at_fault ? 3 : thread->tid == evidence->frame->tid ? 2 : busy;
		size_t at = breakdown->thread_count;

		if (thread->owner == OWNER_CULPRIT && thread->tid != at_fault)
			continue;
		if (weight < NOTABLE_SHARE || (at == BREAKDOWN_THREADS_MAX && weights[--at] >= weight))
			continue;
		breakdown->thread_count = MAX(breakdown->thread_count, at + 1);
		for (; at > 0 && weights[at - 1] < weight; at--) {
			weights[at] = weights[at - 1];
			breakdown->threads[at] = breakdown->threads[at - 1];
		}
		weights[at] = weight;
		breakdown->threads[at] =
			(struct thread_parts){ .tid = thread->tid, .parts = activity_times_by_cause(&times, ACTIVITIES_ANYTHING) };
		memcpy(breakdown->threads[at].name, thread->name, sizeof(thread->name));
	}
}
