/* Detects that the player is away: the game has slowed without the focus, or has nothing to draw. Starts zeroed. */
#pragma once

#include "core/phases/phase_facts.h"

struct absence {
	int64_t before_ns;  /* The usual frame time when the game was last in play, with the focus; or 0. */
	int64_t since_ns;   /* The time since the last frame that was away. */
	bool is_throttled;  /* The game has slowed, and has yet to speed up again. */
	bool awaited_input; /* The last frame that was away waited for input. */
	bool last_waited;   /* The last frame was slow because of a wait. It is away if the next frame is too. */
};

/* For each frame, in order. Returns how many frames, up to this one, have turned out to be away: 0, 1 or 2. */
size_t absence_add(struct absence *absence, const struct phase_facts *frame);
