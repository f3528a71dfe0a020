#include "core/blame.h"

#include "base/macros.h"
#include "core/detail.h"
#include "core/marks.h"

#define MEMORY_NS NS_PER_S

static void split(const struct evidence *evidence, struct judged_frame *judged)
{
	const struct history *presenter = threads_find(evidence->threads, evidence->frame->tid);
	struct mix mix = { 0 };

	if (presenter)
		timeline_sum(&presenter->timeline, evidence->frame->span, evidence->gpu_busy, &mix);
	judged->parts = mix_to_parts(&mix, judged->length_ns);
	marks_gather(evidence, &judged->work);
}

/* Time off the processor outside Vulkan calls, when it comes in every frame, is the game's own limiter. */
static int64_t paced_ns(const struct parts *parts)
{
	return parts->ns[CAUSE_PACING] + parts->ns[CAUSE_PRESENT] + parts->ns[CAUSE_UNATTRIBUTED];
}

void blame_ordinary(struct blame *blame, const struct evidence *evidence, struct judged_frame *judged)
{
	split(evidence, judged);
	judged->paced_ns = paced_ns(&judged->parts);
	blame->learnt_ns = MIN(blame->learnt_ns, MEMORY_NS) + judged->length_ns;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		float usual_ns = blame->usual_shares[cause] * (float)judged->length_ns;

		blame->usual_shares[cause] += ((float)judged->parts.ns[cause] - usual_ns) / (float)blame->learnt_ns;
	}
}

void blame_slow(const struct blame *blame, const struct evidence *evidence, struct judged_frame *judged,
                struct slow_frame *slow)
{
	struct parts regular;
	int64_t most_ns = (slow->length_ns - slow->usual_ns) / 4 - 1;

	split(evidence, judged);
	slow->cause = CAUSE_UNATTRIBUTED;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		int64_t usual_ns = (int64_t)(blame->usual_shares[cause] * (float)slow->usual_ns);
		int64_t growth_ns = judged->parts.ns[cause] - usual_ns;

		regular.ns[cause] = MIN(judged->parts.ns[cause], usual_ns);
		if (growth_ns > most_ns && growth_ns > 0) {
			most_ns = growth_ns;
			slow->cause = cause;
		}
	}
	judged->paced_ns = paced_ns(&regular);
	slow->parts = judged->parts;
	slow->work = judged->work;
	detail_write(evidence, threads_find(evidence->threads, evidence->frame->tid), slow);
}
