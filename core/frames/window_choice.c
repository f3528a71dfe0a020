#include "core/frames/window_choice.h"

/* How long the followed window may be silent while another presents. */
#define PATIENCE_NS (3 * NS_PER_S)

static bool takes_over(const struct window_choice *follow, const struct present *present, uint64_t focused)
{
	if (present->window == focused)
		return true;
	if (follow->last.window != focused && present->pixels > follow->last.pixels)
		return true;
	return present->at_ns - follow->last.at_ns > PATIENCE_NS;
}

enum window_verdict window_choice_add_present(struct window_choice *follow, const struct present *present,
                                              uint64_t focused)
{
	/* A game that replaces its only window goes on counting. */
	bool goes_on = follow->last.window && (present->window == follow->last.window || present->only_window);

	if (!goes_on && follow->last.window && !takes_over(follow, present, focused))
		return WINDOW_IGNORE;

	bool ends_frame = goes_on && !present->lost && present->at_ns > follow->last.at_ns;

	follow->last = *present;
	return ends_frame ? WINDOW_FRAME : WINDOW_RESTART;
}
