#include "core/absence.h"

#include "base/macros.h"

/* Without the focus, a frame this long is a pause whatever the game did in it. X11 shows a hidden window at 1 Hz. */
#define PAUSE_NS (900 * NS_PER_MS)
#define IDLE_NS (500 * NS_PER_MS)
/* For so long after an idle spell, the game is known to draw only on demand, and shorter spells count too. */
#define IDLE_MEMORY_NS (10 * NS_PER_S)
#define THROTTLE_NS_MIN (6 * NS_PER_MS)
#define THROTTLE_END_NS (250 * NS_PER_MS)

static bool is_waiting(enum cause cause)
{
	return cause == CAUSE_SLEEP || cause == CAUSE_PRESENT || cause == CAUSE_HANDOFF || cause == CAUSE_SWAPCHAIN ||
	       cause == CAUSE_PREEMPTED || cause == CAUSE_UNATTRIBUTED;
}

static bool is_away(const struct absence *absence, const struct phase_facts *frame)
{
	int64_t excess_ns = frame->length_ns - absence->before_ns;

	if (absence->is_throttled && frame->length_ns >= usual_slow_from_ns(absence->before_ns))
		return true;
	if (frame->focus == FOCUS_KEPT)
		return is_slow(frame) &&
		       (frame->length_ns >= IDLE_NS || (absence->has_idled && absence->since_ns < IDLE_MEMORY_NS));
	/* A game that plays on beside another window still has real stutters. */
	if (is_slow(frame))
		return frame->focus == FOCUS_CHANGING || frame->length_ns >= PAUSE_NS;
	/* A cap for the background need not be far below the rate of play. */
	return absence->before_ns && excess_ns >= MAX(absence->before_ns / 6, THROTTLE_NS_MIN) &&
	       2 * frame->slept_ns >= excess_ns;
}

size_t absence_add(struct absence *absence, const struct phase_facts *frame)
{
	bool may_be = (frame->focus != FOCUS_KEPT || frame->is_idle) && !frame->always_counts && !shows_loading(frame);
	bool waits = may_be && frame->focus != FOCUS_KEPT && is_slow(frame) && is_waiting(frame->cause);
	size_t count = waits && absence->last_waited ? 2 : may_be && is_away(absence, frame);

	absence->last_waited = waits && !count;
	absence->since_ns = count ? 0 : absence->since_ns + frame->length_ns;
	absence->is_throttled = count || (absence->is_throttled && absence->since_ns < THROTTLE_END_NS);
	if (count)
		absence->has_idled = frame->focus == FOCUS_KEPT;
	else if (frame->focus == FOCUS_KEPT && !absence->is_throttled)
		absence->before_ns = frame->usual_ns;
	return count;
}
