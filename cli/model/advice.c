#include "cli/model/run_summary_words.h"
#include "cli/text/phrase.h"
#include "recording/words.h"

void run_summary_add_pattern(struct text *text, const struct pattern *pattern)
{
	const struct cause_kind *kind = &cause_kinds[pattern->cause];

	if (pattern->kind == PATTERN_PERIODIC) {
		int64_t period_ns = pattern->periodic.period_ns;

		text_format(text, "These stutters recur every %s: %s in %s. ",
		            period_ns < 100 * NS_PER_S ? DURATION(period_ns) : SPAN(period_ns),
		            COUNTED(pattern->periodic.count, "time"),
		            SPAN(pattern->periodic.last_ns - pattern->periodic.first_ns));
		text_add(text, kind->periodic_hint ? kind->periodic_hint : "Look for something that runs on a timer.");
	} else {
		int64_t late_ns = pattern->fading.late_lost_ns;

		text_format(text, "These stutters fade: they cost %s in the first third of the run and %s in the last. ",
		            DURATION(pattern->fading.early_lost_ns), late_ns > 0 ? DURATION(late_ns) : "nothing");
		text_add(text,
		         kind->fading_hint ? kind->fading_hint : "A cache may be warming, or the game was still loading.");
	}
}
