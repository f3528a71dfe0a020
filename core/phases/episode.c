#include "core/phases/episode.h"

#include <string.h>

static const char *const names[PHASE_COUNT] = {
	[PHASE_PLAY] = "play", [PHASE_SLOWDOWN] = "slowdown", [PHASE_LOADING] = "loading",
	[PHASE_AWAY] = "away", [PHASE_FROZEN] = "frozen",
};

const char *phase_name(enum phase phase)
{
	return names[phase];
}

enum phase phase_from_name(const char *name)
{
	for (enum phase each = 0; each < PHASE_COUNT; each++)
		if (strcmp(name, names[each]) == 0)
			return each;
	return PHASE_PLAY;
}

bool slowdown_loses_time(enum cause cause)
{
	return cause_has(cause, TRAIT_LOSS);
}
