#include "core/frames/window_choice.h"

/* How long the followed window may be silent while another presents. */
#define SILENCE_MAX_NS (3 * NS_PER_S)

static bool takes_over(const struct window_choice *choice, const struct present *present, uint64_t focused)
{
	if (present->window == focused)
		return true;
	if (choice->last.window != focused && present->pixels > choice->last.pixels)
		return true;
	return present->at_ns - choice->last.at_ns > SILENCE_MAX_NS;
}

enum window_verdict window_choice_add_present(struct window_choice *choice, const struct present *present,
                                              uint64_t focused)
{
	/* If a game replaces its only window, the frames continue. */
	bool goes_on = choice->last.window && (present->window == choice->last.window || present->only_window);

	if (!goes_on && choice->last.window && !takes_over(choice, present, focused))
		return WINDOW_IGNORE;

	bool ends_frame = goes_on && !present->lost && present->at_ns > choice->last.at_ns;

	choice->last = *present;
	return ends_frame ? WINDOW_FRAME : WINDOW_RESTART;
}
