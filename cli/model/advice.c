#include "cli/model/advice.h"

#include "base/units.h"
#include "recording/words.h"

void advice_add_pattern(struct text *text, const struct pattern *pattern)
{
	const struct cause_kind *kind = &cause_kinds[pattern->cause];

	if (pattern->kind == PATTERN_PERIODIC) {
		text_add(text, "These stutters recur every ");
		if (pattern->periodic.period_ns < 100 * NS_PER_S)
			text_add_duration(text, pattern->periodic.period_ns);
		else
			words_add_span(text, pattern->periodic.period_ns);
		text_add(text, ": ");
		text_add_counted(text, pattern->periodic.count, "time");
		text_add(text, " in ");
		words_add_span(text, pattern->periodic.last_ns - pattern->periodic.first_ns);
		text_format(text, ". %s",
		            kind->periodic_hint ? kind->periodic_hint : "Look for something that runs on a timer.");
		return;
	}
	text_add(text, "These stutters fade: they cost ");
	text_add_duration(text, pattern->fading.early_lost_ns);
	text_add(text, " in the first third of the run and ");
	if (pattern->fading.late_lost_ns > 0)
		text_add_duration(text, pattern->fading.late_lost_ns);
	else
		text_add(text, "nothing");
	text_format(text, " in the last. %s",
	            kind->fading_hint ? kind->fading_hint : "A cache may be warming, or the game was still loading.");
}
