#include "core/gpu/gpu_clock.h"

#include "base/macros.h"

/* An uncalibrated clock is assumed to run this much slower than it claims. Its drift is then always towards the submit
 * times, which correct it. */
#define DRIFT_ALLOWED 2e-4

void gpu_clock_init(struct gpu_clock *clock, double period_ns, unsigned valid_bits)
{
	*clock = (struct gpu_clock){
		.period_ns = period_ns,
		.mask = valid_bits >= 64 ? UINT64_MAX : (UINT64_C(1) << valid_bits) - 1,
	};
}

void gpu_clock_calibrate(struct gpu_clock *clock, uint64_t ticks, int64_t at_ns)
{
	clock->anchor_ticks = ticks;
	clock->anchor_ns = at_ns;
	clock->calibrated = true;
}

double gpu_clock_between_ns(const struct gpu_clock *clock, uint64_t from_ticks, uint64_t to_ticks)
{
	uint64_t ahead = (to_ticks - from_ticks) & clock->mask, behind = (from_ticks - to_ticks) & clock->mask;

	return (ahead <= behind ? (double)ahead : -(double)behind) * clock->period_ns;
}

struct interval gpu_clock_place(struct gpu_clock *clock, uint64_t start_ticks, uint64_t end_ticks, int64_t submitted_ns,
                                int64_t now_ns)
{
	double room_ns = (double)(now_ns - submitted_ns);
	double length_ns = CLAMP(gpu_clock_between_ns(clock, start_ticks, end_ticks), 0, room_ns);
	double since_anchor_ns = gpu_clock_between_ns(clock, clock->anchor_ticks, start_ticks);
	double queued_ns = 0;

	if (!clock->calibrated)
		since_anchor_ns *= 1 - DRIFT_ALLOWED;
	if (clock->anchor_ns)
		queued_ns = CLAMP((double)(clock->anchor_ns - submitted_ns) + since_anchor_ns, 0, room_ns - length_ns);

	int64_t start_ns = submitted_ns + (int64_t)queued_ns;

	if (!clock->calibrated) {
		clock->anchor_ticks = start_ticks;
		clock->anchor_ns = start_ns;
	}
	return (struct interval){ start_ns, start_ns + (int64_t)length_ns };
}
