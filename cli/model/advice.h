/* What a report says about a pattern of stutters, in words for people. */
#pragma once

#include "base/text.h"
#include "core/stats/patterns.h"

/* What was seen, and what it suggests. */
void advice_add_pattern(struct text *text, const struct pattern *pattern);
