/* Which of a game's windows the statistics follow: the focused one, else the largest. Starts zeroed. */
#pragma once

#include "core/input/call.h"

struct window_choice {
	struct present last; /* The followed window's last present. */
};

enum window_verdict {
	WINDOW_IGNORE,  /* Another window's present. */
	WINDOW_RESTART, /* It begins a frame, and ends none. */
	WINDOW_FRAME,   /* It ends a frame, and begins the next. */
};

/* `focused` is the window that has the focus, or 0. */
enum window_verdict window_choice_add_present(struct window_choice *choice, const struct present *present,
                                              uint64_t focused);
