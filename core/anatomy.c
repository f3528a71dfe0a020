#include "core/anatomy.h"

#include <string.h>

#include "base/macros.h"

/* Of the frame, a thread must have spent this share on something other than its waits. */
#define NOTABLE_SHARE 0.05f

void anatomy_pick_threads(const struct evidence *evidence, int32_t at_fault, struct anatomy *anatomy)
{
	struct interval span = evidence->frame->span;
	float weights[ANATOMY_THREADS_MAX], length_ns = (float)(span.end_ns - span.start_ns);

	anatomy->thread_count = 0;
	for (size_t i = 0; i < evidence->threads->count; i++) {
		const struct history *thread = evidence->threads->all[i];
		struct mix mix = { 0 };

		timeline_sum(&thread->timeline, span, evidence->gpu_busy, &mix);

		float busy = mix_total(&mix, ~(DOING_HANDOFFS | DOING_SLEEPS | DOING(CAUSE_UNATTRIBUTED))) / length_ns;
		float weight = thread->tid == at_fault ? 3 : thread->tid == evidence->frame->tid ? 2 : busy;
		size_t at = anatomy->thread_count;

		if (thread->owner == OWNER_CULPRIT && thread->tid != at_fault)
			continue;
		if (weight < NOTABLE_SHARE || (at == ANATOMY_THREADS_MAX && weights[--at] >= weight))
			continue;
		anatomy->thread_count = MAX(anatomy->thread_count, at + 1);
		for (; at > 0 && weights[at - 1] < weight; at--) {
			weights[at] = weights[at - 1];
			anatomy->threads[at] = anatomy->threads[at - 1];
		}
		weights[at] = weight;
		anatomy->threads[at] = (struct thread_parts){ .tid = thread->tid, .parts = mix_by_cause(&mix, DOING_ANYTHING) };
		memcpy(anatomy->threads[at].name, thread->name, sizeof(thread->name));
	}
}
