#include "core/gpu/idle_meter.h"

#include "base/macros.h"

/* A batch that was not timed may still be running this many frames later. */
#define FRAMES_IN_FLIGHT 3

void idle_meter_add_batch(struct idle_meter *meter, const struct gpu_batch *batch)
{
	meter->is_calibrated |= batch->calibrated;
	if (!batch->calibrated) {
		meter->uncalibrated_until_ns = MAX(meter->uncalibrated_until_ns, batch->end_ns);
		return;
	}
	intervals_add(&meter->running, batch->start_ns, batch->end_ns);
	intervals_add(&meter->submitted, MIN(batch->submitted_ns, batch->start_ns), batch->end_ns);
}

/* A gap that spans frames is counted in the frame where it passes GPU_GAP_NS. */
static void lengthen_gap(struct idle_meter *meter, int64_t ns, struct gpu_idle *idle)
{
	if (ns <= 0)
		return;
	idle->gaps += meter->gap_ns <= GPU_GAP_NS && meter->gap_ns + ns > GPU_GAP_NS;
	meter->gap_ns += ns;
	idle->longest_ns = MAX(idle->longest_ns, meter->gap_ns);
}

static void measure(struct idle_meter *meter, struct interval span, struct gpu_idle *idle)
{
	const struct intervals *running = &meter->running;
	int64_t submitted_ns = intervals_overlap_ns(&meter->submitted, span.start_ns, span.end_ns);
	int64_t at_ns = span.start_ns;

	idle->frames = 1;
	idle->starved_ns = span.end_ns - span.start_ns - submitted_ns;
	idle->queued_ns = MAX(submitted_ns - intervals_overlap_ns(running, span.start_ns, span.end_ns), 0);
	for (size_t i = 0; i < running->count && running->at[i].start_ns < span.end_ns; i++) {
		lengthen_gap(meter, running->at[i].start_ns - at_ns, idle);
		meter->gap_ns = 0;
		at_ns = MAX(at_ns, running->at[i].end_ns);
	}
	lengthen_gap(meter, span.end_ns - at_ns, idle);
}

static void add_delays(const struct pending *pending, const struct frame *frame, struct gpu_idle *idle)
{
	for (const struct gpu_batch *batch = pending->batches; batch < pending->batches + pending->batch_count; batch++) {
		int64_t delay_ns = MAX(batch->start_ns - batch->submitted_ns, 0);

		if (!frame_holds_batch(frame, batch->number))
			continue;
		idle->batches++;
		idle->delay_ns += delay_ns;
		idle->longest_delay_ns = MAX(idle->longest_delay_ns, delay_ns);
	}
}

void idle_meter_add_frame(struct idle_meter *meter, const struct pending *pending, const struct frame *frame,
                          bool is_timed, struct gpu_idle *idle)
{
	if (is_timed && !meter->frames_in_doubt && meter->is_calibrated &&
	    meter->uncalibrated_until_ns <= frame->span.start_ns) {
		measure(meter, frame->span, idle);
		add_delays(pending, frame, idle);
	} else {
		meter->gap_ns = 0;
	}
	meter->frames_in_doubt = is_timed ? meter->frames_in_doubt - (meter->frames_in_doubt > 0) : FRAMES_IN_FLIGHT;
	if (!meter->is_calibrated)
		return;
	intervals_forget_before(&meter->running, frame->span.end_ns);
	intervals_forget_before(&meter->submitted, frame->span.end_ns);
}
