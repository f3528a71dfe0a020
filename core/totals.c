#include "core/totals.h"

#include "base/macros.h"

void totals_add_frame(struct totals *totals, const struct judged_frame *frame)
{
	totals->frames++;
	totals->slow_frames += frame->slow != NULL;
	totals->length_ns += frame->length_ns;
	totals->max_ns = MAX(totals->max_ns, frame->length_ns);
	totals->paced_ns += frame->paced_ns;
	if (frame->gpu_ns != ABSENT) {
		totals->timed_frames++;
		totals->timed_length_ns += frame->length_ns;
		totals->gpu_ns += frame->gpu_ns;
		/* Its wait may have been for an earlier frame's batch, which ran too long to be timed. */
		if (frame->slow && frame->slow->cause == CAUSE_GPU)
			totals->untimed_gpu_ns += MAX(frame->parts.ns[CAUSE_GPU] - frame->gpu_ns, 0);
	}
	parts_add(&totals->parts, &frame->parts);
	work_add(&totals->work, &frame->work);
	display_tally_add(&totals->display, &frame->display);
	if (frame->gpu)
		gpu_tally_add(&totals->gpu, frame->gpu);
}

void totals_add(struct totals *totals, const struct totals *more)
{
	totals->frames += more->frames;
	totals->slow_frames += more->slow_frames;
	totals->length_ns += more->length_ns;
	totals->max_ns = MAX(totals->max_ns, more->max_ns);
	totals->paced_ns += more->paced_ns;
	totals->timed_frames += more->timed_frames;
	totals->timed_length_ns += more->timed_length_ns;
	totals->gpu_ns += more->gpu_ns;
	totals->untimed_gpu_ns += more->untimed_gpu_ns;
	parts_add(&totals->parts, &more->parts);
	work_add(&totals->work, &more->work);
	display_tally_add(&totals->display, &more->display);
	gpu_tally_add(&totals->gpu, &more->gpu);
}

int64_t totals_gpu_mean_ns(const struct totals *totals)
{
	return totals->timed_frames ? totals->gpu_ns / (int64_t)totals->timed_frames : ABSENT;
}

enum bound totals_bound(const struct totals *totals)
{
	if (!totals->frames)
		return BOUND_UNKNOWN;
	if (totals->paced_ns * 100 >= totals->length_ns * 15)
		return BOUND_PACE;
	/* A few timed frames, as when the full HUD was up for a moment, do not speak for the rest. */
	if (totals->timed_frames * 2 >= totals->frames)
		return (totals->gpu_ns + totals->untimed_gpu_ns) * 100 >= totals->timed_length_ns * 80 ? BOUND_GPU : BOUND_CPU;
	return totals->parts.ns[CAUSE_GPU] * 2 >= totals->length_ns ? BOUND_GPU : BOUND_CPU;
}
