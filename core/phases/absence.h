/* Whether the player is away: the game has slowed or stopped without the focus, or has nothing to draw. Starts zeroed.
 */
#pragma once

#include "core/phases/phase_facts.h"

struct absence {
	int64_t before_ns;  /* The usual frame time when the game was last in play, with the focus; or 0. */
	int64_t since_ns;   /* The play since the last frame that was away. */
	bool is_throttled;  /* The game has slowed, and has yet to speed up again. */
	bool awaited_input; /* In the last frame that was away. */
	bool last_waited;   /* The last frame was a hitch that waited, which is away if this one waits too. */
};

/* For each frame, in order. Returns how many frames, up to this one, have turned out to be away: 0, 1 or 2. */
size_t absence_add(struct absence *absence, const struct phase_facts *frame);
