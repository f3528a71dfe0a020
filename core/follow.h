/* Which of a game's windows the statistics follow: the focused one, else the largest. Starts zeroed. */
#pragma once

#include "core/call.h"

struct follow {
	struct present last; /* Of the followed window. */
};

enum follow_verdict {
	FOLLOW_IGNORE,  /* Another window's present. */
	FOLLOW_RESTART, /* It begins a frame, and ends none. */
	FOLLOW_FRAME,   /* It ends a frame, and begins the next. */
};

/* `focused` is the window that has the focus, or 0. */
enum follow_verdict follow_present(struct follow *follow, const struct present *present, uint64_t focused);
