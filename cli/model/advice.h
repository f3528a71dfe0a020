/* What a report says about each cause and pattern, in words for people. */
#pragma once

#include "base/text.h"
#include "core/stats/patterns.h"

struct advice {
	const char *player;
	const char *developer;
};

const struct advice *advice_for(enum cause cause);
/* What was seen, and what it suggests. */
void advice_add_pattern(struct text *text, const struct pattern *pattern);
